import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { SetupError } from "../../support/errors.ts";
import { type Harvest, harvestChanges } from "../../target/harvest.ts";
import { textOf } from "../../target/snapshot.ts";
import { objectionTo } from "../objection.ts";
import type { Ask, Proposal, ProposerContext, ProposerOptions } from "../proposer.ts";
import { redact, type Secrets } from "../redact.ts";
import { noteFile, noteInstructions, readNote } from "./note.ts";
import { proposalOf } from "./outcome.ts";

export interface Program {
  readonly command: readonly string[];
  readonly readable: readonly string[];
  /** Variables that it gets, and that no record may show. */
  readonly secrets: Secrets;
  readonly timeoutMs: number;
  readonly env?: Readonly<Record<string, string>>;
  /** Matches the paths that it keeps for itself, which are no part of its candidate. */
  readonly ownFiles?: RegExp;
  /** Files and folders of the project that it does not see. */
  readonly hidden?: readonly string[];
}

/** What the user lets a program have. */
export function passedBy({ passEnv, passPath, proposerTimeout }: ProposerOptions): {
  variables: Secrets;
  paths: string[];
  timeoutMs: number;
} {
  const unset = passEnv.find((name) => process.env[name] === undefined);
  if (unset) throw new SetupError("usage_error", `--pass-env names ${unset}, which is not set. Export it first.`);
  const absent = passPath.find((path) => !existsSync(path));
  if (absent) throw new SetupError("usage_error", `--pass-path names ${absent}, which does not exist. Check the path.`);
  return {
    variables: Object.fromEntries(passEnv.map((name) => [name, process.env[name] ?? ""])),
    paths: passPath.map((path) => resolve(path)),
    timeoutMs: Math.ceil(proposerTimeout * 1000),
  };
}

export function programPrompt({ prompt }: Ask): string {
  return `${prompt}\n\n${noteInstructions}`;
}

/** Runs a program, with the network, over a fresh copy-on-write view of the base. */
export async function proposeInWorkspace(program: Program, ask: Ask, context: ProposerContext): Promise<Proposal> {
  const { referee, workshop, maxCandidateBytes } = context;
  const { target, artifact = "" } = referee.brief;
  const { command, readable, secrets, timeoutMs, env, ownFiles, hidden = [] } = program;
  const base = hidden.reduce((files, name) => files.without(name), referee.brief.base);
  let harvest: Harvest = { changes: [] };
  let note = "";
  const ran = await workshop.runAtOnce(base, {
    command,
    readable,
    timeoutMs,
    toolchains: workshop.toolchains(),
    signal: ask.signal,
    env: { ...env, ...secrets, TTC_PROMPT: programPrompt(ask), TTC_CANDIDATE: artifact, TTC_INDEX: String(ask.index) },
    network: true,
    harvest(workspace) {
      harvest = harvestChanges(workspace, target, base, maxCandidateBytes);
      if ("oversized" in harvest) return;
      note = textOf(harvest.changes.find(({ path }) => path === noteFile)?.after);
      harvest = { changes: harvest.changes.filter(({ path }) => path !== noteFile && !ownFiles?.test(path)) };
    },
  });
  ask.signal.throwIfAborted();
  const execution = {
    ...ran,
    command: ran.command.map((word) => redact(word, secrets)),
    log: redact(ran.log, secrets),
  };
  const { objection, words } = readNote(redact(note, secrets));
  if (objection) return { ...objectionTo(objection, words), execution };
  return { ...proposalOf(execution, harvest, context), cause: words || undefined, execution };
}
