import { basename, extname } from "node:path";
import { isBuildFailure } from "../../runners/builds/failure.ts";
import type { TestResult } from "../../runners/runner.ts";
import { isName } from "../../syntax/names.ts";
import type { Syntax } from "../../syntax/parse.ts";
import { ancestors, descendants, isFunction } from "../../syntax/walk.ts";
import type { AddedCode } from "../screen/added-code.ts";
import { type Inventory, isPassingTest, testsByGroup } from "./inventory.ts";

const missingName =
  /(?:cannot import name|No module named|(?<!'NoneType' object )has no attribute|unexpected keyword argument|provide an export named|Named export|Cannot find module|does not have the attribute) '([^']+)'|name '(\w+)' is not defined|(\w+)\)? is not (?:a function|a constructor|defined|iterable)/g;

/** The functions, classes, variables, parameters, keys and modules that the source defines more often than it did. */
export function namesDefinedBy(code: readonly AddedCode[]): Set<string> {
  const names = code.flatMap(({ file, before, after }) => {
    const [was, now] = [before ? definitionsIn(before) : undefined, definitionsIn(after)];
    const gained = [...now]
      .filter(([name, { length }]) => length > (was?.get(name)?.length ?? 0))
      .map(([name]) => name);
    return before ? gained : [...gained, ...file.slice(0, -extname(file).length).split("/")];
  });
  return new Set(names);
}

function definitionsIn(tree: Syntax): Map<string, Syntax[]> {
  const defines = ({ field, parent }: Syntax): boolean =>
    (/^(name|left|key|alias)$/.test(field ?? "") && !/^(binary|boolean|keyword)_/.test(parent?.type ?? "")) ||
    /parameter|^object$|export|^import_from/.test(parent?.type ?? "");
  // No test can ask for a function's own variable.
  const isLocal = (node: Syntax): boolean =>
    isName(node) && /assignment|declarator|^for/.test(node.parent?.type ?? "") && ancestors(node).some(isFunction);
  const definitions = descendants(tree).filter((node) => defines(node) && !isLocal(node));
  return Map.groupBy(definitions, ({ text }) => text.slice(text.lastIndexOf(".") + 1));
}

export interface AddedTests {
  readonly base: Inventory;
  /** The patch's tests over the base's source. */
  readonly unpatched: Inventory;
  readonly patched: Inventory;
  /** Whether the patch defines this name and its tests use it. */
  readonly isNewName: (name: string) => boolean;
}

/** The patch's own tests that are red on the base's source, for a better reason than a name or a signature that is not there yet. */
export function reproductions({ base, unpatched, patched, isNewName }: AddedTests): TestResult[] {
  const lacksNewName = ({ message }: TestResult): boolean =>
    [...message.matchAll(missingName)].some(([, quoted, ...bare]) => {
      const name = quoted?.includes("/") ? basename(quoted, extname(quoted)) : quoted?.split(".").at(-1);
      return isNewName(name ?? bare.find(Boolean) ?? "");
    });
  const newlyRed = [...unpatched.values()].filter(
    ({ id, outcome }) => outcome === "failed" && base.get(id)?.outcome !== "failed",
  );
  const testsUnder = testsByGroup(patched);
  const excused = new Set(newlyRed.filter((red) => lacksNewName(red) || isBuildFailure(red)).map(({ unit }) => unit));
  return newlyRed
    .filter(({ unit }) => !excused.has(unit))
    .flatMap((red) =>
      red.kind === "test" ? (patched.get(red.id) ?? []) : testsUnder(red).filter(({ id }) => !base.has(id)),
    )
    .filter(isPassingTest);
}
