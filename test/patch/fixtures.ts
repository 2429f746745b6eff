import { applyPatch } from "../../src/patch/apply.ts";
import { sameState } from "../../src/patch/change.ts";
import { PatchError } from "../../src/patch/patch-error.ts";

export const file = (content) => ({ content: Buffer.from(content), mode: "file" });
export const executable = (content) => ({ content: Buffer.from(content), mode: "executable" });
export const link = (target) => ({ content: Buffer.from(target), mode: "symlink" });

/** A tree maps paths to states; a bare string or buffer stands for a regular file. */
export function statesOf(tree) {
  return new Map(Object.entries(tree).map(([path, value]) => [path, value.mode ? value : file(value)]));
}

/** `reads` records every path asked for. */
export function baseOf(tree, ignored = {}) {
  const states = statesOf({ ...tree, ...ignored });
  const reads = [];
  const read = (path) => {
    reads.push(path);
    return states.get(path);
  };
  return { paths: new Set(Object.keys(tree)), read, reads };
}

export function changesBetween(oldTree, newTree) {
  const [before, after] = [statesOf(oldTree), statesOf(newTree)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((path) => ({ path, before: before.get(path), after: after.get(path) }))
    .filter((change) => !sameState(change.before, change.after));
}

export const lines = (...texts) => texts.map((text) => `${text}\n`).join("");
export const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");
export const edit = (path, ...body) => lines(`--- a/${path}`, `+++ b/${path}`, ...body);
export const create = (path) => lines("--- /dev/null", `+++ b/${path}`, "@@ -0,0 +1 @@", "+new");
export const rename = (from, to) =>
  lines(`diff --git a/${from} b/${to}`, "similarity index 100%", `rename from ${from}`, `rename to ${to}`);

/** The text of each changed file, or `null` for a deleted one. */
export function applied(patch, tree, options = {}) {
  const changes = applyPatch(Buffer.from(patch), baseOf(tree), options);
  return Object.fromEntries(changes.map(({ path, after }) => [path, after?.content.toString() ?? null]));
}

/** `code: message` of the PatchError thrown, or "accepted". Any other error fails the test. */
export function outcome(action) {
  try {
    action();
    return "accepted";
  } catch (error) {
    if (error instanceof PatchError) return `${error.code}: ${error.message}`;
    throw error;
  }
}

export const refusal = (patch, tree, options = {}) => outcome(() => applied(patch, tree, options));
