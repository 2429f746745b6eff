import { readdirSync } from "node:fs";
import { environmentOf } from "../../environment/environment.ts";
import type { FileChange } from "../../patch/change.ts";
import { once, unique } from "../../support/collections.ts";
import { SetupError } from "../../support/errors.ts";
import { isWithin } from "../../support/places.ts";
import { textOf } from "../../target/snapshot.ts";
import { type Program, passedBy, programPrompt, proposeInWorkspace } from "../command/workspace.ts";
import { failedProposal, type ProposerContext, type ProposerFactory } from "../proposer.ts";
import { redact, type Secrets, variablesSet } from "../redact.ts";
import { fileArguments } from "./files.ts";
import { findAgent, installationOf } from "./installation.ts";
import { type AgentName, type Preset, presets } from "./presets.ts";

/** Runs a known coding agent as `--model-cmd` would, with its flags, its files and its key. */
export function agentProposer(name: AgentName): ProposerFactory {
  const preset: Preset = presets[name];
  const locate = (repository?: string): string => {
    const program = findAgent(name, repository);
    if (program) return program;
    throw new SetupError(
      "provider_unavailable",
      `--agent ${name} needs ${name} on PATH, outside the repository. Install it: ${preset.install}`,
    );
  };

  return async ({ model, ...options }) => {
    const { variables, paths, timeoutMs } = passedBy(options);
    locate();
    const key = keyFor(name, preset, model, options.passEnv.length > 0);
    const endpoints = variablesSet(preset.endpoints);
    const [server] = Object.values(endpoints).filter((url) => URL.canParse(url));

    return (context) => {
      const { target, base } = context.referee.brief;
      const program = locate(target.repository.top);
      const atTop = unique([
        ...readdirSync(target.folder),
        ...[...base.paths].map((path) => path.replace(/\/.*/s, "")),
      ]);
      const setting: Omit<Program, "command"> = {
        readable: [...paths, ...installationOf(program)],
        secrets: { ...endpoints, ...key, ...variables },
        env: { PATH: searchPathFor(context) },
        ownFiles: preset.ownFiles,
        hidden: atTop.filter((entry) => preset.ownFiles.test(entry)),
        timeoutMs,
      };
      const files = once(async () => (preset.fileFlags ? await fileArguments(context.referee, preset.fileFlags) : []));
      return {
        name: `agent:${name}`,
        model: model ?? null,
        destination: server ? new URL(server).origin : `the model that ${name} uses`,
        isSampled: true,
        async propose(ask) {
          const command = [
            program,
            ...preset.args(programPrompt(ask)),
            ...(await files()),
            ...(model ? ["--model", model] : []),
          ];
          const proposal = await proposeInWorkspace({ ...setting, command }, ask, context);
          if (!proposal.changes.some((change) => addsSecret(change, key))) return { ...proposal, mayBeTrimmed: true };
          const message = "The agent wrote its key into a file, so its change was thrown away.";
          return { ...failedProposal({ code: "provider_error", message }), execution: proposal.execution };
        },
      };
    };
  };
}

/** Whoever passes variables of their own may be signing in some other way. */
function keyFor(name: AgentName, preset: Preset, model: string | undefined, hasPassed: boolean): Secrets {
  const names = preset.keys(model ?? "");
  const [found] = Object.entries(variablesSet(names));
  if (found) return { [preset.keyAs ?? found[0]]: found[1] };
  if (hasPassed || names.length === 0) return {};
  throw new SetupError(
    "provider_unavailable",
    `--agent ${name} needs a key, since its workspace has none of your logins. Set ${names.join(" or ")}.`,
  );
}

/** The project's own programs come last, so that none can stand in for the `node` that starts the agent. */
function searchPathFor({ workshop }: ProposerContext): string {
  const folders = environmentOf(workshop.toolchains()).env.PATH?.split(":") ?? [];
  const isProjects = (folder: string): number => Number(isWithin(folder, workshop.target.repository.top));
  return folders.sort((a, b) => isProjects(a) - isProjects(b)).join(":");
}

function addsSecret({ before, after }: FileChange, secrets: Secrets): boolean {
  const holdsOne = (text: string): boolean => redact(text, secrets) !== text;
  return holdsOne(textOf(after)) && !holdsOne(textOf(before));
}
