import { asVariables } from "../../../target/git.ts";
import { releaseSetting } from "../../../target/origin.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import type { Target } from "../../../target/target.ts";
import type { Step } from "../installer.ts";
import { packagingFiles } from "./backend.ts";

const variables = [
  "SETUPTOOLS_SCM_PRETEND_VERSION",
  "PDM_BUILD_SCM_VERSION",
  "POETRY_DYNAMIC_VERSIONING_BYPASS",
  "UV_DYNAMIC_VERSIONING_BYPASS",
  "PBR_VERSION",
];
const asksGitAlone = /git.versioning|versioneer|versioningit|dunamai|miniver|git\W+describe/;
const makeHistory =
  '{ git init -q && git add -A && git commit -qm Release && git tag -am Release "$0"; } >/dev/null 2>&1; exec "$@"';

/** For a backend that would take the version from git. A shallow clone has no tags, so other signs stand in. */
export function likelyVersion({ repository }: Target, files: Snapshot): string {
  const tag = /\d+(\.\d+)+/.exec(repository.git.ask(["describe", "--tags", "--abbrev=0"]) ?? "")?.[0];
  const changelog = [...files.paths].find((path) => /^(docs?\/)?(change(s|log)|history|news)(\.\w+)?$/i.test(path));
  const heading = /^[#[ ]*(?:version |release |v)?(\d+(?:\.\d+)+)/im.exec(changelog ? files.text(changelog) : "")?.[1];
  return tag ?? heading ?? repository.git.ask(["config", "--local", releaseSetting]) ?? "0.1.0";
}

/** The sandbox shows no history. Most backends take a variable instead, and the rest get a history of one commit. */
export function withVersion(
  command: readonly string[],
  version: string,
  files: Snapshot,
): Pick<Step, "command" | "env"> {
  const env = Object.fromEntries(variables.map((name) => [name, version]));
  if (!packagingFiles.some((name) => asksGitAlone.test(files.text(name)))) return { command, env };
  const settings = Object.entries({ "safe.directory": "*", "user.name": "build", "user.email": "build@localhost" });
  return {
    command: ["/bin/sh", "-c", makeHistory, version, ...command],
    env: { ...env, ...asVariables(settings) },
  };
}
