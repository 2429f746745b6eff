import type { Coverage, Lines } from "../../referee/coverage.ts";
import { unique } from "../../support/collections.ts";
import { assignedBy } from "../../syntax/names.ts";
import type { Syntax } from "../../syntax/parse.ts";
import { functionAround, isBlock, memberNameOf } from "../../syntax/roles.ts";
import { ancestors, fieldOf, isFunction } from "../../syntax/walk.ts";
import { type Clues, wordsIn } from "./knowledge/clues.ts";
import type { SourceFile } from "./source-file.ts";

export interface Suspect {
  readonly file: SourceFile;
  readonly line: number;
  /** How likely the fault is to be here, relative to the other lines. */
  readonly weight: number;
  /** Of the tests that run it, the share that fail. */
  readonly failingShare: number;
}

/** The lines of a simple statement, or of the head of a compound one. Coverage may name any of them. */
interface Stretch {
  readonly file: SourceFile;
  readonly node: Syntax;
  readonly lines: readonly number[];
}

/** For code that runs only at load, and that no suspicious line is seen to use. */
const faint = 0.002;
const unknownShare = 0.3;

/** The lines that may hold the fault, likeliest first. */
export function rankLines(files: readonly SourceFile[], coverage: Coverage, clues: Clues): Suspect[] {
  const failing = coverage.tests.filter(({ test }) => test.outcome === "failed");
  const passing = coverage.tests.filter(({ test }) => test.outcome !== "failed");
  const followed = failing.filter(({ lines }) => lines.size > 0);
  const stretches = files.flatMap(stretchesOf);
  const runs = (lines: Lines, stretch: Stretch): boolean => {
    const covered = lines.get(stretch.file.path);
    return covered !== undefined && stretch.lines.some((line) => covered.has(line));
  };
  const weights = new Map<Stretch, number>();
  const failingShares = new Map<Stretch, number>();
  for (const stretch of stretches) {
    const failures = followed.filter(({ lines }) => runs(lines, stretch)).length;
    const passes = failures > 0 ? passing.filter(({ lines }) => runs(lines, stretch)).length : 0;
    failingShares.set(stretch, failures > 0 ? failures / (failures + passes) : unknownShare);
    // After Ochiai's measure, but one edit has to reach every failing test.
    const spectrum = failures > 0 ? (failures / followed.length) ** 4 * (failures / (failures + passes)) ** 0.4 : 0;
    const depths = failing.map(({ frames }) =>
      frames.findIndex(({ file, line }) => file === stretch.file.path && stretch.lines.includes(line)),
    );
    const traced =
      depths.reduce((sum, depth) => sum + (depth < 0 ? 0 : 1 / (1 + depth)), 0) / Math.max(1, failing.length);
    // With nothing followed, as under a plain script, any line may be at fault.
    const floor =
      followed.length === 0 ? 0.05 : runs(coverage.atLoad, stretch) && !isFunction(stretch.node) ? faint : 0;
    weights.set(stretch, Math.max(floor, spectrum * (1 + 3 * traced), traced / 2) * fameOf(stretch, clues));
  }
  favourTopics(weights, clues);
  spreadToHeads(weights);
  // A pattern may be put together from other constants.
  for (const _step of [1, 2]) spreadToDefinitions(weights);
  return [...weights]
    .flatMap(([stretch, weight]) =>
      weight > 0
        ? shareOut(stretch, weight, clues).map((row) => ({
            ...row,
            failingShare: failingShares.get(stretch) ?? unknownShare,
          }))
        : [],
    )
    .sort((a, b) => b.weight - a.weight);
}

function stretchesOf(file: SourceFile): Stretch[] {
  const isHead = (node: Syntax): boolean =>
    !isBlock(node) &&
    (isBlock(node.parent) ||
      /^(elif|except|else)_clause$/.test(node.parent?.type === "else_clause" ? "else_clause" : node.type) ||
      (isFunction(node) && isBlock(fieldOf(node, "body"))));
  const heads = new Map<Syntax, number[]>();
  for (const [line, [first]] of file.nodesByLine) {
    const nodes = file.nodesByLine.get(line) ?? [];
    const head = nodes.find(isHead) ?? (first && ancestors(first).find(isHead));
    if (head && !heads.get(head)?.push(line)) heads.set(head, [line]);
  }
  return [...heads].map(([node, lines]) => ({ file, node, lines }));
}

/** Tests tend to name the function, and the module, that they are about. */
function fameOf({ file, node }: Stretch, { words }: Clues): number {
  const owners = [node, ...ancestors(node)].filter((above) => isFunction(above) || /^class_de/.test(above.type));
  const isNamed = owners.some((owner) => words.has(fieldOf(owner, "name")?.text ?? ""));
  const stem = /(\w+)(\/(index|__init__))?\.\w+$/.exec(file.path)?.[1] ?? "";
  return (isNamed ? 2 : 1) * (words.has(stem) || words.has(`test_${stem}`) ? 1.3 : 1);
}

/** A name that the failing test shares with only a few lines points at them, and less so at the rest of their function. */
function favourTopics(weights: Map<Stretch, number>, { words }: Clues): void {
  const suspicious = [...weights].filter(([, weight]) => weight > 2 * faint).map(([stretch]) => stretch);
  const mentions = suspicious.flatMap((stretch) => {
    const nodes = stretch.lines.slice(0, 20).flatMap((line) => stretch.file.nodesByLine.get(line) ?? []);
    const named = nodes
      .filter(({ type }) => /identifier$|^string_(content|fragment)$/.test(type))
      .flatMap(({ text }) => wordsIn(text));
    return unique(named)
      .filter((word) => word.length > 2 && words.has(word))
      .map((word) => ({ word, stretch }));
  });
  const [own, shared] = [new Map<Stretch, number>(), new Map<Syntax | undefined, number>()];
  for (const same of Map.groupBy(mentions, ({ word }) => word).values()) {
    const rarity = Math.min(1, 4 / same.length);
    for (const { stretch } of same) {
      const home = functionAround(stretch.node);
      own.set(stretch, Math.max(rarity, own.get(stretch) ?? 0));
      if (home) shared.set(home, Math.max(rarity, shared.get(home) ?? 0));
    }
  }
  for (const stretch of suspicious) {
    const boost = 1 + 2 * (own.get(stretch) ?? 0) + (shared.get(functionAround(stretch.node)) ?? 0);
    weights.set(stretch, boost * (weights.get(stretch) ?? 0));
  }
}

/** A function's defaults are not run with its body, but count with it. */
function spreadToHeads(weights: Map<Stretch, number>): void {
  const inside = new Map<Syntax | undefined, number>();
  for (const [{ node }, weight] of weights) {
    const home = functionAround(node);
    inside.set(home, Math.max(weight, inside.get(home) ?? 0));
  }
  for (const [stretch, weight] of weights)
    weights.set(stretch, Math.max(weight, 0.6 * (inside.get(stretch.node) ?? 0)));
}

/** A constant, a pattern or a table is as suspicious as the lines that use it. */
function spreadToDefinitions(weights: Map<Stretch, number>): void {
  const used = new Map<string, number>();
  for (const [{ file, lines }, weight] of weights) {
    const nodes = weight > 2 * faint ? lines.flatMap((line) => file.nodesByLine.get(line) ?? []) : [];
    for (const { text } of nodes.filter(({ type }) => type.endsWith("identifier")))
      used.set(text, Math.max(weight, used.get(text) ?? 0));
  }
  for (const [stretch, weight] of weights) {
    const { node } = stretch;
    const isSetUp =
      !functionAround(node) ||
      (/^(__init__|constructor)$/.test(fieldOf(functionAround(node), "name")?.text ?? "") && weight > 0);
    if (
      !isSetUp ||
      isFunction(node) ||
      !/^(expression_statement|\w+_declaration|export_statement|\w*field_definition)$/.test(node.type) ||
      /^class/.test(node.type)
    )
      continue;
    const names = /field_definition$/.test(node.type) ? node.children.slice(0, 2) : assignedBy(node);
    const inherited = names.map((name) => 0.6 * (used.get((memberNameOf(name) ?? name).text) ?? 0));
    weights.set(stretch, Math.max(weight, ...inherited));
  }
}

/** The rows of a long table share its weight, but for those that speak of what the failure does. */
function shareOut({ file, lines }: Stretch, weight: number, { words }: Clues): Omit<Suspect, "failingShare">[] {
  const share = Math.min(1, 4 / lines.length);
  return lines.map((line, at) => {
    const texts = file.nodesByLine.get(line)?.filter(({ type }) => /^string_(content|fragment)$/.test(type)) ?? [];
    const isMentioned = texts.some(({ text }) =>
      wordsIn(text).some((word) => word.length > 2 && (words.has(word) || words.has(word.toLowerCase()))),
    );
    return {
      file,
      line,
      weight: weight * (isMentioned ? 1.5 : at === 0 ? 1 : share),
    };
  });
}
