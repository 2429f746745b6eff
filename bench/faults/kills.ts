import { existsSync, type FSWatcher, watch } from "node:fs";
import { sha256 } from "../../src/support/digest.ts";
import { ifPresent } from "../../src/support/errors.ts";
import { listFolder } from "../../src/support/places.ts";
import { type Ended, type Site, saidBy } from "./site.ts";

/** The apply and the evidence take milliseconds, so those kills are set off by the files that they change. */
export const aims = ["anywhere", "apply", "evidence", "undo"] as const;

export interface Kill {
  readonly aim: (typeof aims)[number];
  readonly signal: "SIGKILL" | "SIGINT" | "SIGTERM";
  /** How far into its aim, from 0 to 1. */
  readonly depth: number;
}

export interface Aftermath {
  /** By what was on disk once the process was gone. */
  readonly landed: "before the apply" | "in the apply" | "in the undo" | "in the evidence" | "after the end";
  readonly wasMixed: boolean;
  /** Each promise that was broken. */
  readonly faults: string[];
}

const signals = ["SIGKILL", "SIGKILL", "SIGKILL", "SIGKILL", "SIGINT", "SIGTERM"] as const;

/** The same number always gives the same kill. The aims take turns. */
export function seededKill(seed: number, among: readonly Kill["aim"][] = aims): Kill {
  const dice = Buffer.from(sha256(`kill ${seed}`), "hex");
  return {
    aim: among[seed % among.length] ?? "anywhere",
    signal: signals[dice.readUInt16BE(0) % signals.length] ?? "SIGKILL",
    depth: dice.readUInt16BE(2) / 2 ** 16,
  };
}

const evidence = ["attestation.json", "evidence.json", "receipt.json", "repair.patch", "report.md", "selected"];

/** Kills one `repair --apply`, starts patchwarden again, and looks at what is left. `wholeMs` is a whole run's time. */
export async function killOnce(site: Site, kill: Kill, wholeMs: number): Promise<Aftermath> {
  site.reset();
  const isMidway = (): boolean => listFolder(site.seen("state", "patchwarden/applying")).length > 0;
  const args = [...site.repair, "--out", site.path("out")];
  const first: Kill = kill.aim === "undo" ? { aim: "apply", signal: "SIGKILL", depth: 0.75 } : kill;
  const ended = await strike(site, args, first, wholeMs);
  const [wasApplying, before] = [isMidway(), site.tree()];
  if (kill.aim === "undo") await strike(site, ["check"], kill, wholeMs);
  const wasUndoing = kill.aim === "undo" && isMidway();
  const isSigned = site.isSigned(site.seen("out"));
  const isWhole = evidence.every((name) => existsSync(site.seen("out", name)));

  const next = await site.run("check");
  const tree = site.tree();
  const { result } = ended;
  const isOrderly = first.signal !== "SIGKILL";
  const promises = {
    "the tree is wholly old or wholly new": tree !== "mixed",
    "an orderly end needs no undo": !isOrderly || !wasApplying,
    "the result says what became of the tree": !result || tree === (result.applied ? "fixed" : "old"),
    [`an interrupted run says so (${saidBy(ended)})`]:
      !result || result.applied || result.reasons[0]?.code === "cancelled",
    "a run that gave a result has signed it": !result || isSigned,
    "evidence that passes is whole": !isSigned || isWhole || result?.applied === false,
    "evidence that passes tells of the tree as it is": !isSigned || isWhole === (tree === "fixed"),
    [`the next start judges the tree (${saidBy(next)})`]: next.code === (tree === "fixed" ? 0 : 1),
  };
  const faults = await site.broken(promises);
  const rest = before === "old" ? "before the apply" : isSigned ? "after the end" : "in the evidence";
  const landed = wasUndoing ? "in the undo" : wasApplying ? "in the apply" : rest;
  return { landed, wasMixed: before === "mixed", faults };
}

async function strike(site: Site, args: readonly string[], kill: Kill, wholeMs: number): Promise<Ended> {
  const { aim, signal, depth } = kill;
  const { pid, ended } = site.start(args);
  let hasFired = false;
  const fire = (): void => {
    // Ctrl-C goes to the whole group, and so to any git that is running.
    if (!hasFired) ifPresent(() => process.kill(signal === "SIGINT" ? -pid : pid, signal));
    hasFired = true;
  };
  const timer = aim === "anywhere" ? setTimeout(fire, depth * wholeMs) : undefined;
  const watchers =
    aim === "anywhere" ? [] : aim === "evidence" ? amidEvidence(site, depth, fire) : amidTree(site, depth, fire);
  return await ended.finally(() => {
    clearTimeout(timer);
    for (const watcher of watchers) watcher.close();
  });
}

/** Counts the names that change in the folders that are there beforehand: two drafts, a deletion and an edit for each part. */
function amidTree(site: Site, depth: number, fire: () => void): FSWatcher[] {
  const folders = ["", "edited", "deleted", "added"].map((name) => site.seen("repository", "parts", name));
  const each = Object.keys(site.project.old).filter((path) => path.startsWith("parts/edited/")).length;
  return afterNames(folders.filter(existsSync), depth * 4 * each, fire);
}

/** The log of the audit is there from the start, and the signature is the ninth name after it. */
function amidEvidence(site: Site, depth: number, fire: () => void): FSWatcher[] {
  return afterNames([site.seen("out")], 1 + depth * 9, fire);
}

function afterNames(folders: readonly string[], amount: number, fire: () => void): FSWatcher[] {
  const names = new Set<string>();
  return folders.map((folder) =>
    watch(folder, (_, name) => {
      if (names.add(`${folder}/${name}`).size > amount) fire();
    }),
  );
}
