import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type FileChange, type FileState, sameState } from "../../patch/change.ts";
import { unique } from "../../support/collections.ts";
import { sha256 } from "../../support/digest.ts";
import { ifPresent, SetupError } from "../../support/errors.ts";
import { isWithin, stateFolder } from "../../support/places.ts";
import { readState } from "../../target/disk.ts";
import type { Target } from "../../target/target.ts";

const keptForMs = 7 * 86_400_000;

type Entry = readonly [path: string, mode: FileState["mode"], sha256: string];

/** A project's files at one moment. It leans on nothing in the project, so no commit, reset or `gc` can move it. */
export interface TreeRecord {
  readonly folder: string;
  readonly files: readonly Entry[];
  /** Of these, no copy is kept. */
  readonly secrets: readonly Entry[];
}

/** An agent's session, from a prompt until a stop that is let through. */
export interface Task extends TreeRecord {
  readonly isOpen: boolean;
  readonly timesSentBack: number;
}

function placeOf(kind: "sessions" | "contents", name = ""): string {
  return join(stateFolder(), "tasks", kind, name);
}

export function loadTask(session: string): Task | undefined {
  return ifPresent(() => JSON.parse(readFileSync(placeOf("sessions", sha256(session)), "utf8")));
}

export function saveTask(session: string, task: Task): void {
  put(placeOf("sessions", sha256(session)), JSON.stringify(task));
}

/** Copies only the contents that no earlier record has. */
export function recordTree(target: Target): TreeRecord {
  const { folder, workingTree } = target;
  if (isWithin(stateFolder(), target.repository.top))
    throw new SetupError("usage_error", "The state folder is inside the project. Point XDG_STATE_HOME elsewhere.");
  forgetOld();
  const files = [...workingTree.paths].flatMap((path): Entry[] => {
    const state = target.isGenerated(path) ? undefined : workingTree.read(path);
    if (!state) return [];
    const hash = sha256(state.content);
    if (!existsSync(placeOf("contents", hash))) put(placeOf("contents", hash), state.content);
    return [[path, state.mode, hash]];
  });
  return { folder, files, secrets: secretsOf(target) };
}

/** What the working tree has that the record does not. */
export function changesSinceRecord(target: Target, { files }: TreeRecord): FileChange[] {
  const recorded = new Map(files.map((entry) => [entry[0], entry]));
  return unique([...recorded.keys(), ...target.workingTree.paths])
    .filter((path) => !target.isHidden(path) && !target.isGenerated(path))
    .sort()
    .flatMap((path) => {
      const [entry, after] = [recorded.get(path), target.workingTree.read(path)];
      if (entry && after?.mode === entry[1] && sha256(after.content) === entry[2]) return [];
      const before = entry && { mode: entry[1], content: contentOf(entry) };
      return sameState(before, after) ? [] : [{ path, before, after }];
    });
}

export function secretsChangedSinceRecord(target: Target, { secrets }: TreeRecord): string[] {
  const now = new Set(secretsOf(target).map(String));
  return secrets.filter((entry) => !now.has(String(entry))).map(([path]) => path);
}

function secretsOf({ folder, repository, hiddenSecrets }: Target): Entry[] {
  return hiddenSecrets.flatMap((fromTop): Entry[] => {
    const place = join(repository.top, fromTop);
    const state = isWithin(place, folder) ? readIfAllowed(place) : undefined;
    return state ? [[relative(folder, place), state.mode, sha256(state.content)]] : [];
  });
}

function readIfAllowed(place: string): FileState | undefined {
  try {
    return readState(place);
  } catch {
    return undefined;
  }
}

function contentOf([path, , hash]: Entry): Buffer {
  const content = ifPresent(() => readFileSync(placeOf("contents", hash)));
  if (content && sha256(content) === hash) return content;
  rmSync(placeOf("contents", hash), { force: true });
  throw new SetupError("target_unusable", `The record of ${path} as it was when the task began is missing or altered.`);
}

/** Whole or not at all, since a hook may be killed and two may run at once. */
function put(place: string, content: string | Buffer): void {
  mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
  const draft = join(stateFolder(), "tasks", `draft-${process.pid}`);
  writeFileSync(draft, content, { mode: 0o600 });
  renameSync(draft, place);
}

/** Contents are looked through only when a session has just expired. */
function forgetOld(): void {
  const placesOf = (kind: "sessions" | "contents"): string[] =>
    (ifPresent(() => readdirSync(placeOf(kind))) ?? []).map((name) => placeOf(kind, name));
  const isOld = (place: string): boolean => Date.now() - (ifPresent(() => statSync(place).mtimeMs) ?? 0) > keptForMs;
  const expired = placesOf("sessions").filter(isOld);
  for (const place of expired) rmSync(place, { force: true });
  if (expired.length === 0) return;
  const tasks = placesOf("sessions").map((place): Task => JSON.parse(readFileSync(place, "utf8")));
  const needed = new Set(tasks.flatMap(({ files }) => files.map(([, , hash]) => placeOf("contents", hash))));
  for (const place of placesOf("contents")) if (!needed.has(place) && isOld(place)) rmSync(place, { force: true });
}
