import { Command } from "commander";
import { list, number, withRepairFlags, withRunFlags } from "./flags.ts";

/** A server or a hook makes many runs, writes to no project, and has its own use for stdout. */
function withStandingFlags(command: Command, donor: Command, alsoOmitted: readonly string[] = []): Command {
  const omitted = ["--out", "--json", "--apply", ...alsoOmitted];
  for (const option of donor.options) if (!omitted.includes(option.long ?? "")) command.addOption(option);
  return command;
}

export function withMcpFlags(command: Command): Command {
  command
    .optionsGroup("What callers may do:")
    .option("--toolset <name>", "local, snippet, platform or all (default: local; platform with --http)")
    .option("--root <dir>", "a folder whose projects may be run (repeatable; default: this repository)", list)
    .option("--allow-repo <url>", "a repository that may be run, or URL/* for an owner's (repeatable)", list)
    .option("--snippet-timeout <seconds>", "for one run of a snippet (default: 10)", number)
    .option("--one-at-a-time", "run one snippet at a time, in little memory")
    .optionsGroup("HTTP:")
    .option("--http", "serve /mcp and /sse in place of standard input and output")
    .option("--host <address>", "to listen on (default: 127.0.0.1)")
    .option("--port <n>", "to listen on (default: 8765)", number)
    .option("--token-file <file>", "the bearer token (default: PATCHWARDEN_TOKEN, else one made on first start)")
    .option("--allow-host <name>", "a Host to accept beside loopback (repeatable)", list)
    .option("--allow-origin <name>", "an Origin's host to accept beside loopback (repeatable)", list)
    .optionsGroup("Jobs:")
    .option("--wait <seconds>", "before a call answers with a job to poll (default: 40)", number)
    .option("--job-workers <n>", "jobs at once (default: 2)", number)
    .option("--max-queued <n>", "jobs that may wait (default: 32)", number)
    .option("--rate-limit <n>", "new jobs a minute (default: 120)", number)
    .option("--job-timeout <seconds>", "for one job (default: 1800)", number)
    .option("--job-expiry <seconds>", "for which a job and its artifacts are kept (default: 86400)", number);
  return withStandingFlags(command, withRunFlags(withRepairFlags(new Command())));
}

export function withHookFlags(command: Command): Command {
  command.argument("<event>", "start or stop").option("--agent <name>", "claude (default), codex, gemini or cursor");
  return withStandingFlags(command, withRunFlags(new Command()), ["--base", "--target-commit"]);
}
