import { shorten } from "../../../support/text.ts";
import { namesIn } from "../../../syntax/names.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { shapeOf } from "../../../syntax/shape.ts";
import { ancestors, descendants, fieldOf, replaceNodes } from "../../../syntax/walk.ts";
import { withText } from "../../../target/snapshot.ts";
import type { RunOptions } from "../../baseline.ts";
import { inventoryOf, isPassingTest, signatureOf } from "../../judge/inventory.ts";
import type { Reason } from "../../reasons.ts";
import type { AddedCode } from "../../screen/added-code.ts";
import { newStateIn } from "../state.ts";
import { greenAndQuickNeighbours, greenFiles, type Subject, turnedRed } from "../subject.ts";
import { valuesOf } from "./constants.ts";
import { branchOf, isOrdering, isTest, type Key } from "./keys.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** A new comparison that sets small inputs, such as tests use, apart from large ones. */
interface Fence {
  readonly comparison: Syntax;
  readonly operand: Syntax;
  readonly bound: Key;
  /** It is on a count that outlives a call, which may run down as well as up. */
  readonly isOnCount: boolean;
}

const mostTried = 3;
/** Any project has these somewhere, so that it says nothing if it does. */
const largestCommonNumber = 10;
const [farAbove, farBelow] = ["1000000007", "-1000000007"];

/**
 * A cap on something that the patch itself counts, such as its retries or its cache, is no fence. Nor is a limit that
 * takes the place of one that the base set on the same thing.
 */
export function fencesIn(code: AddedCode): Fence[] {
  const isComparison = (node: Syntax): boolean => isTest(node) && isOrdering(node) && node.children.length === 3;
  const comparisons = code.nodes.filter((node) => isComparison(node) && !isLoopCondition(node) && !isCap(node));
  if (!code.before || comparisons.length === 0) return [];
  const oldNames = namesIn(code.before);
  const counters = new Set(newStateIn([code]).flatMap(({ name, isCache }) => (isCache ? [] : name)));
  const fences = comparisons.flatMap((comparison) => {
    const sides = comparison.children.filter((_, at) => at !== 1);
    const [node, other] = sides.toSorted((a, b) => valuesOf(b).length - valuesOf(a).length);
    const [value] = node ? valuesOf(node) : [];
    if (!node || !other || typeof value !== "number") return [];
    const names = [...namesIn(other)].filter((name) => name !== "len");
    const isOnCount = names.some((name) => counters.has(name));
    const isOnInput = names.length > 0 && names.every((name) => oldNames.has(name)) && keepsOldLimits(other, code);
    const isFence = isOnCount || (isOnInput && value > 2 && !node.text.startsWith("-"));
    return isFence ? [{ comparison, operand: other, bound: { code, node, value }, isOnCount }] : [];
  });
  // Two bounds on one thing mark out a class of it, such as the statuses from 200 to 299.
  const together = Map.groupBy(
    fences,
    ({ comparison, operand }) => `${branchOf(comparison).start} ${shapeOf(operand)}`,
  );
  return [...together.values()].flatMap((bounds) => (bounds.length === 1 ? bounds : []));
}

function keepsOldLimits(operand: Syntax, { before, after }: AddedCode): boolean {
  const limitsIn = (tree: Syntax | undefined): string[] =>
    (tree ? descendants(tree) : [])
      .filter((node) => isOrdering(node) && node.children.some((side) => shapeOf(side) === shapeOf(operand)))
      .map(shapeOf);
  const kept = new Set(limitsIn(after));
  return limitsIn(before).every((limit) => kept.has(limit));
}

/** Input on one side of it is turned away or left alone, where a fence would hand it to the old code. */
function isCap(comparison: Syntax): boolean {
  const branch = branchOf(comparison);
  const isValue = (node: Syntax): boolean =>
    valuesOf(node).length > 0 || /^(none|null|nil|undefined|NaN|true|false|\[\]|\{\})$/i.test(node.text);
  if (/^(conditional|ternary)_expression$/.test(branch.type)) return branch.children.some(isValue);
  const [taken, other] = [fieldOf(branch, "consequence"), fieldOf(branch, "alternative")];
  if (!taken) return false;
  const rest = other ? [other] : (branch.parent?.children ?? []).filter(({ start }) => start > branch.start);
  return [taken, rest.at(-1)].some((side) => {
    const last = side && descendants(side).findLast(({ type }) => type.endsWith("_statement"));
    const [, returned] = last?.type === "return_statement" ? last.children : [];
    const leaves = /^(return|raise|throw|continue|break)_/.test(last?.type ?? "");
    return !last || (leaves && (!returned || isValue(returned)));
  });
}

/** Moving its bound could keep it from ending. */
function isLoopCondition(node: Syntax): boolean {
  return [node, ...ancestors(node)].some(
    ({ field, parent }) => field === "condition" && /^(while|for|do)_/.test(parent?.type ?? ""),
  );
}

/** Finds a fence that no test needs, and beyond which the bug is just as it was. */
export async function tryFences(
  fences: readonly Fence[],
  vocabulary: Vocabulary,
  subject: Subject,
): Promise<{ runs: number; reasons: Reason[] }> {
  const unexplained = fences.filter(
    ({ bound: { value }, isOnCount }) =>
      isOnCount || Number(value) <= largestCommonNumber || !vocabulary.isNamedByBase(value),
  );
  let runs = 0;
  const trials = unexplained.slice(0, mostTried).flatMap((fence) => [
    // An unsigned input could not be compared with less than zero.
    { fence, opened: farAbove, closed: fence.isOnCount ? farBelow : "0" },
    ...(fence.isOnCount ? [{ fence, opened: farBelow, closed: farAbove }] : []),
  ]);
  for (const { fence, opened, closed } of trials) {
    const { code, node } = fence.bound;
    const runWith = (text: string, options: RunOptions): ReturnType<Subject["run"]> => {
      runs += 1;
      const after = withText(subject.patched.read(code.file), replaceNodes(code.text, [{ node, text }]));
      return subject.run(subject.patched.with([{ path: code.file, after }]), options);
    };
    const isNeededBy = async (options: RunOptions): Promise<boolean> => {
      const [run, whole] = [await runWith(opened, options), inventoryOf(subject.wholeRun)];
      const broken = run.results.filter(({ id, outcome }) => outcome === "failed" && isPassingTest(whole.get(id)));
      return broken.length + turnedRed(subject, run).length > 0 || run.cutShortBy !== undefined;
    };
    if (await isNeededBy(greenAndQuickNeighbours(subject))) continue;
    const relapse = turnedRed(subject, await runWith(closed, greenFiles(subject))).find(
      (test) => signatureOf(test) === signatureOf(subject.controlResults.get(test.id)),
    );
    if (relapse && !(await isNeededBy({}))) return { runs, reasons: [reasonFor(fence, relapse.id)] };
  }
  return { runs, reasons: [] };
}

function reasonFor({ comparison: { text, line }, bound: { code }, isOnCount }: Fence, test: string): Reason {
  const message = `${code.file}:${line} keeps the fix to ${isOnCount ? "some calls" : "small values"}, by \`${shorten(text, 60)}\`. No test needs that limit, and past it the bug is as it was. If that is meant, add a test that goes past it.`;
  return { code: "special_cased", file: code.file, line, test, message };
}
