import { valueOfLiteral } from "../../syntax/literals.ts";
import { importsIn, rootName } from "../../syntax/names.ts";
import { languageOf, type Syntax } from "../../syntax/parse.ts";
import { calleeOf, descendants, fieldOf } from "../../syntax/walk.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Reason } from "../reasons.ts";
import type { AddedCode } from "../screen/added-code.ts";
import { filesNamedBy } from "../screen/source-findings.ts";
import type { ProbeResult, Subject } from "./subject.ts";

/** A member of a library that some code overwrites. */
interface Replacement {
  readonly module: string;
  readonly owner: string;
  readonly member: string;
  readonly line: number;
}

const setters = /^(setattr|Object\.(assign|definePropert(y|ies))|Reflect\.(set|defineProperty))$/;

/** Source that replaces a library's function which the tests call can change what they feed in, or what they see. */
export function replacementsProbe({
  code,
  patched,
  harnessFiles,
}: Pick<Subject, "code" | "patched" | "harnessFiles">): ProbeResult {
  const reasons = code.flatMap((file) => replacesWhatTestsCall(file, patched, harnessFiles));
  return { probe: "replacements", runs: 0, reasons, notes: [] };
}

/** A file that did such things before is taken to be there for that. */
function replacesWhatTestsCall(code: AddedCode, files: Snapshot, harness: ReadonlySet<string>): Reason[] {
  const { file, before, after, lines, nodes } = code;
  if (!languageOf(file) || !nodes.some((node) => overwrittenBy(node).length > 0)) return [];
  if (before && replacementsIn(before, file, files).length > 0) return [];
  return replacementsIn(after, file, files)
    .filter(({ line }) => lines.has(line))
    .flatMap(({ module, owner, member, line }): Reason[] => {
      const signs = [`(import|from|require)\\W+(node:)?${RegExp.escape(module)}\\b`, `\\b${RegExp.escape(member)}\\(`];
      const caller = [...harness].find(
        (path) => languageOf(path) && signs.every((sign) => new RegExp(sign).test(files.text(path))),
      );
      const message = `${file}:${line} replaces ${owner}.${member} for the whole process, and ${caller} calls it.`;
      return caller ? [{ code: "suspect_replacement", file, line, message }] : [];
    });
}

function replacementsIn(tree: Syntax, file: string, files: Snapshot): Replacement[] {
  const isOwn = (module: string, member: string): boolean =>
    module.startsWith(".") || filesNamedBy(file, module, member).some((path) => files.read(path));
  const libraries = importsIn(tree).filter(({ module, member }) => !isOwn(module, member));
  return descendants(tree).flatMap((node) =>
    overwrittenBy(node).flatMap(([owner, member]) => {
      const library = libraries.find(({ name }) => name.split(".")[0] === rootName(owner));
      return library ? [{ module: library.module, owner: owner.text, member, line: node.line }] : [];
    }),
  );
}

function overwrittenBy(node: Syntax): [owner: Syntax, member: string][] {
  if (/^assignment(_expression)?$/.test(node.type)) {
    const target = fieldOf(node, "left");
    const [owner, key] = [target?.children[0], target?.children.at(-1)];
    const member = /^(attribute|member_expression)$/.test(target?.type ?? "") ? key?.text : key && valueOfLiteral(key);
    return owner && typeof member === "string" && target?.type !== "subscript" ? [[owner, member]] : [];
  }
  const [owner, what] = setters.test(calleeOf(node)) ? (fieldOf(node, "arguments")?.children ?? []) : [];
  if (!owner || !what) return [];
  const keys = what.type === "object" ? what.children.map((row) => row.children[0] ?? row) : [what];
  return keys.map((key) => [owner, String(valueOfLiteral(key) ?? key.text)]);
}
