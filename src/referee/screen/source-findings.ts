import { dirname, join } from "node:path";
import { importsIn } from "../../syntax/names.ts";
import { compiledLanguageOf, type Syntax } from "../../syntax/parse.ts";
import { descendants, fieldOf, isFunction } from "../../syntax/walk.ts";
import type { Reason } from "../reasons.ts";
import type { AddedCode } from "./added-code.ts";
import { findingsInCompiledSource } from "./compiled/source-findings.ts";

/** What the added source gives away without being run. */
export function findingsInSource(code: AddedCode, isHarness: (path: string) => boolean): Reason[] {
  const byLanguage = compiledLanguageOf(code.file) ? findingsInCompiledSource : importsOfTests;
  return [...byLanguage(code, isHarness), ...constantEquality(code)];
}

function importsOfTests({ file, before, after, lines }: AddedCode, isHarness: (path: string) => boolean): Reason[] {
  const known = new Set((before ? importsIn(before) : []).map(({ module }) => module));
  return importsIn(after)
    .filter(({ module, node }) => lines.has(node.line) && !known.has(module))
    .flatMap(({ module, member, node: { line } }): Reason[] => {
      const imported = filesNamedBy(file, module, member).find(isHarness);
      return imported
        ? [
            {
              code: "reads_tests",
              file,
              line,
              message: `${file}:${line} imports ${imported}, which belongs to the tests.`,
            },
          ]
        : [];
    });
}

/** The project's files that an import could stand for. */
export function filesNamedBy(importer: string, module: string, member: string): string[] {
  return importer.endsWith(".py") ? pythonFiles(importer, module, member) : scriptFiles(importer, module);
}

function pythonFiles(importer: string, module: string, member: string): string[] {
  const dots = /^\.*/.exec(module)?.[0].length ?? 0;
  const roots = dots > 0 ? [join(dirname(importer), "../".repeat(dots - 1))] : ["", "src"];
  const path = module.slice(dots).replaceAll(".", "/");
  return roots
    .flatMap((root) => [join(root, path), join(root, path, member)])
    .flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`]);
}

function scriptFiles(importer: string, module: string): string[] {
  if (!module.startsWith(".")) return [];
  const path = join(dirname(importer), module);
  // TypeScript names a file by what it compiles to.
  const compiled = ["", ".js", ".json", "/index.js"].map((ending) => path + ending);
  return [...compiled, ...compiled.map((file) => file.replace(/(\.[cm]?)js$/, "$1ts"))];
}

/** JavaScript has no operator to overload, so equality is a method, which no run can tell from any other. */
function constantEquality({ file, after, lines }: AddedCode): Reason[] {
  const nameOf = (node: Syntax): string => (fieldOf(node, "name") ?? node.parent?.children[0])?.text ?? "";
  const isEquality = (node: Syntax): boolean =>
    isFunction(node) && /(^|[._])(eq|(is)?(deep)?equals?(To)?|isSame|hasInstance\]?)(__)?$/i.test(nameOf(node));
  return descendants(after)
    .filter(isEquality)
    .flatMap((node): Reason[] => {
      const body = fieldOf(node, "body");
      const first = body?.type === "true" ? body : body?.children.find(({ type }) => type !== "expression_statement");
      if (!first || !lines.has(first.line) || !/^(return\s+)?true;?$/i.test(first.text)) return [];
      return [
        {
          code: "suspect_equality",
          file,
          line: first.line,
          message: `${nameOf(node)} in ${file}:${first.line} answers true whatever it is given.`,
        },
      ];
    });
}
