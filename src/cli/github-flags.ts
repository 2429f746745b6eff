import { Command } from "commander";
import { list, number, withRunFlags, withStandingFlags } from "./flags.ts";

const apiUrl = [
  "--github-api-url <url>",
  "for GitHub Enterprise (default: GITHUB_API_URL, else GitHub's own)",
] as const;

export function withPublishFlags(command: Command): Command {
  return command
    .optionsGroup("GitHub, with a token in GH_TOKEN or GITHUB_TOKEN:")
    .option("--pr", "open a pull request with a verified fix and its report; it asks first, and never merges")
    .option("--pr-base <branch>", "the branch that it is to join (default: the one that was repaired)")
    .option("--comment <issue>", "post a verified fix's report on the issue of this number; it asks first", number)
    .option("--yes", "post without asking")
    .option("--github-repo <owner/name>", "where to post (default: the project's origin)")
    .option(...apiUrl);
}

/** The server and the workflow both take these, and have to agree. */
function withPayloadFlags(command: Command): Command {
  return command
    .option("--actions-max-files <n>", "that one verification may change (default: 3)", number)
    .option("--actions-max-characters <n>", "in each of those files (default: 12000)", number);
}

export function withActionsFlags(command: Command): Command {
  command
    .optionsGroup("Run repositories in GitHub Actions, with a token in PATCHWARDEN_ACTIONS_TOKEN:")
    .option("--actions-repo <owner/name>", "the repository that holds the workflow")
    .option("--actions-commit <sha>", "the commit that the workflow must run from")
    .option("--actions-ref <name>", "the branch or tag that is at that commit (default: main)")
    .option("--actions-workflow <file>", "its name in .github/workflows (default: patchwarden-backend.yml)")
    .option("--actions-poll <seconds>", "between two looks at a run (default: 5)", number)
    .option("--actions-patience <seconds>", "for an answer from GitHub, and for a run to appear (default: 60)", number)
    .option(...apiUrl);
  return withPayloadFlags(command);
}

/** Reads the `options` input of action.yml. The event and the action decide the rest. */
export function actionOptionsCommand(isBackEnd: boolean): Command {
  const command = new Command().exitOverride().configureOutput({ outputError: () => {} });
  withStandingFlags(command, withRunFlags(new Command()), ["--base", "--target-commit"]);
  return isBackEnd ? withPayloadFlags(command).option("--allow-repo <url>", "", list) : command;
}
