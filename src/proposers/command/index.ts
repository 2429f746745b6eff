import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { environmentOf } from "../../environment/environment.ts";
import { SetupError } from "../../support/errors.ts";
import { type Harvest, harvestChanges } from "../../target/harvest.ts";
import type { ProposerFactory } from "../proposer.ts";
import { splitCommandLine } from "./command-line.ts";
import { proposalOf } from "./outcome.ts";
import { resolveCommand } from "./resolve.ts";

/** Runs the user's program in a workspace of its own. What it changes there is the candidate. */
export const commandProposer: ProposerFactory = async ({ modelCmd, passEnv, passPath, proposerTimeout }) => {
  if (!modelCmd) throw new SetupError("usage_error", "--provider command needs --model-cmd CMD.");
  const words = splitCommandLine(modelCmd);
  const unset = passEnv.find((name) => process.env[name] === undefined);
  if (unset) throw new SetupError("usage_error", `--pass-env names ${unset}, which is not set. Export it first.`);
  const absent = passPath.find((path) => !existsSync(path));
  if (absent) throw new SetupError("usage_error", `--pass-path names ${absent}, which does not exist. Check the path.`);
  const variables = Object.fromEntries(passEnv.map((name) => [name, process.env[name] ?? ""]));

  return (context) => ({
    name: "command",
    model: null,
    async propose({ index, prompt, signal }) {
      const { referee, workshop, maxCandidateBytes, concealed } = context;
      const { base, target, artifact } = referee.brief;
      const toolchains = workshop.toolchains();
      const filled = words.map((word) => word.replaceAll("{index}", String(index)));
      let harvest: Harvest = { changes: [] };
      const ran = await workshop.runAtOnce(base, {
        ...resolveCommand(filled, {
          project: target.folder,
          searchPath: environmentOf(toolchains).env.PATH?.split(":") ?? [],
          passed: passPath.map((path) => resolve(path)),
          concealed,
        }),
        toolchains,
        signal,
        env: { ...variables, TTC_PROMPT: prompt, TTC_CANDIDATE: artifact ?? "", TTC_INDEX: String(index) },
        network: true,
        timeoutMs: Math.ceil(proposerTimeout * 1000),
        harvest(workspace) {
          harvest = harvestChanges(workspace, target, base, maxCandidateBytes);
        },
      });
      signal.throwIfAborted();
      const command = ran.command.map((word) => redact(word, variables));
      const execution = { ...ran, command, log: redact(ran.log, variables) };
      return { ...proposalOf(execution, harvest, context), execution };
    },
  });
};

/** Short values, such as `1` or `true`, are no secrets and would only garble the text. */
function redact(text: string, variables: Readonly<Record<string, string>>): string {
  const secrets = Object.entries(variables).filter(([, value]) => value.length >= 8);
  return secrets.reduce((redacted, [name, value]) => redacted.replaceAll(value, `[${name}]`), text);
}
