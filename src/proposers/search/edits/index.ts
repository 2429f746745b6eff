import type { Syntax } from "../../../syntax/parse.ts";
import type { Clues } from "../knowledge/clues.ts";
import { dialectOf } from "../knowledge/dialect.ts";
import type { Project } from "../knowledge/project.ts";
import { Scope } from "../knowledge/scope.ts";
import type { SourceFile } from "../source-file.ts";
import { addArgument, dropArgument } from "./calls.ts";
import { addClause, changeCondition, dropClause, negate } from "./conditions.ts";
import type { Edit, Generator, Site } from "./edit.ts";
import { addEntry, dropEntry } from "./entries.ts";
import { changeException } from "./exceptions.ts";
import { addFallback, borrowExpression, changePlainValue, unwrap } from "./expressions.ts";
import { fluencyOf, relevanceOf } from "./fluency.ts";
import { addGuard } from "./guards.ts";
import { addImport } from "./imports.ts";
import { changeSlice, softenLookup, takePart } from "./indices.ts";
import { swapItems } from "./items.ts";
import { changeKeyword } from "./keywords.ts";
import { kinds } from "./kinds.ts";
import { changeCallee, changeMember, changeVariable, respell } from "./names.ts";
import { addTerm, changeNumber, offByOne } from "./numbers.ts";
import { changeOperator, regroup, swapOperands } from "./operators.ts";
import { changeParameters } from "./parameters.ts";
import { changePattern } from "./patterns.ts";
import { moveStatement } from "./placement.ts";
import { keepResult } from "./results.ts";
import { addStatement } from "./statements.ts";
import { changeStringForm, changeText } from "./strings.ts";
import { callOrNot, wrap } from "./wrappers.ts";

const generators: readonly Generator[] = [
  ...[changeOperator, swapOperands, regroup, changeNumber, offByOne, addTerm],
  ...[changeVariable, changeMember, changeCallee, respell, addImport],
  ...[changePlainValue, borrowExpression, unwrap, addFallback, wrap, callOrNot, takePart, changeSlice, softenLookup],
  ...[negate, dropClause, addClause, changeCondition],
  ...[swapItems, dropArgument, addArgument, changeParameters, addEntry, dropEntry],
  ...[changeKeyword, keepResult, changeException, addGuard, addStatement, moveStatement],
  ...[changeText, changeStringForm, changePattern],
];

/** A minified line would take the whole search. */
const mostNodes = 150;
const mostOfOneKind = 90;
const leastWeight = 0.0002;
/** Of the most fluent rival's. A project may never have used the idiom that it needs. */
const leastFluency = 1 / 5;

/** The edits to one line, likeliest first. Each one's weight is its chance of being the fix, if the line is at fault. */
export function editsAt(file: SourceFile, line: number, project: Project, clues: Clues): Edit[] {
  const nodes = file.nodesByLine.get(line)?.slice(0, mostNodes) ?? [];
  const anchor = nodes.at(-1);
  if (!anchor) return [];
  const site: Site = { file, project, clues, dialect: dialectOf(file), scope: new Scope(file, anchor) };
  const edits = nodes.flatMap((node) => editsOf(node, site)).sort((a, b) => b.weight - a.weight);
  return [...Map.groupBy(edits, (edit) => identityOf(file, edit)).values()].flatMap((same) => same.slice(0, 1));
}

function editsOf(node: Syntax, site: Site): Edit[] {
  const isReal = ({ start, end, text, weight }: Edit): boolean =>
    weight >= leastWeight && text !== site.file.text.slice(start, end);
  const edits = generators.flatMap((generate) => generate(node, site)).filter(isReal);
  return [...Map.groupBy(edits, ({ kind }) => kind)].flatMap(([kind, all]) => {
    const rivals = all.sort((a, b) => b.weight - a.weight).slice(0, mostOfOneKind);
    const fluencies = rivals.map((edit) => fluencyOf(edit, site));
    const least = Math.max(...fluencies) * leastFluency;
    const fluent = rivals.map((edit, at) => edit.weight * Math.max(least, fluencies[at] ?? 0));
    const total = (weights: readonly number[]): number => weights.reduce((sum, weight) => sum + weight, 0);
    // Fluency only shares out what the kind has at this node.
    const scale = (kinds[kind][0] * Math.min(1, total(rivals.map(({ weight }) => weight)))) / total(fluent);
    return rivals.map((edit, at) => ({ ...edit, weight: (fluent[at] ?? 0) * scale * relevanceOf(edit, site) }));
  });
}

/** Equal for two edits that give the same file: the span less all that the edit leaves as it was. */
export function identityOf({ text: source }: SourceFile, edit: Edit): string {
  const old = source.slice(edit.start, edit.end + 40);
  const next = edit.text + source.slice(edit.end, edit.end + 40);
  let [head, tail] = [0, 0];
  const shorter = Math.min(old.length, next.length);
  while (head < shorter && old[head] === next[head]) head += 1;
  while (head + tail < shorter && old[old.length - 1 - tail] === next[next.length - 1 - tail]) tail += 1;
  return `${edit.start + head} ${old.length - head - tail} ${next.slice(head, next.length - tail)}`;
}
