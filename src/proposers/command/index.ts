import { environmentOf } from "../../environment/environment.ts";
import { SetupError } from "../../support/errors.ts";
import type { ProposerFactory } from "../proposer.ts";
import { splitCommandLine } from "./command-line.ts";
import { resolveCommand } from "./resolve.ts";
import { passedBy, proposeInWorkspace } from "./workspace.ts";

/** Runs the user's program in a workspace of its own. What it changes there is the candidate. */
export const commandProposer: ProposerFactory = async (options) => {
  if (!options.modelCmd) throw new SetupError("usage_error", "--provider command needs --model-cmd CMD.");
  const words = splitCommandLine(options.modelCmd);
  const { variables, paths, timeoutMs } = passedBy(options);

  return (context) => ({
    name: "command",
    model: null,
    propose(ask) {
      const filled = words.map((word) => word.replaceAll("{index}", String(ask.index)));
      const resolved = resolveCommand(filled, {
        project: context.referee.brief.target.folder,
        searchPath: environmentOf(context.workshop.toolchains()).env.PATH?.split(":") ?? [],
        passed: paths,
        concealed: context.concealed,
      });
      return proposeInWorkspace({ ...resolved, secrets: variables, timeoutMs }, ask, context);
    },
  });
};
