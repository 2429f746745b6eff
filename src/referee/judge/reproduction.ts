import { basename, extname } from "node:path";
import type { TestResult } from "../../runners/runner.ts";
import { isName } from "../../syntax/names.ts";
import type { AddedCode } from "../screen/added-code.ts";
import { type Inventory, isPassingTest, isUnder } from "./inventory.ts";

const missingName =
  /(?:cannot import name|No module named|has no attribute|unexpected keyword argument|provide an export named|Named export|Cannot find module|does not have the attribute) '([^']+)'|name '(\w+)' is not defined|(\w+)\)? is not (?:a function|a constructor|defined|iterable)/g;

/** The functions, classes, variables, parameters, keys and modules that the added source defines. */
export function namesDefinedBy(code: readonly AddedCode[]): Set<string> {
  const names = code.flatMap(({ file, before, nodes }) => {
    const defining = nodes.filter(
      ({ field, parent }) =>
        /^(name|left|key|alias)$/.test(field ?? "") || /parameter|^object$|export/.test(parent?.type ?? ""),
    );
    const words = defining.map((node) => (isName(node) ? node.text : (node.text.split(".").at(-1) ?? "")));
    return before ? words : [...words, ...file.slice(0, -extname(file).length).split("/")];
  });
  return new Set(names);
}

export interface AddedTests {
  readonly base: Inventory;
  /** The patch's tests over the base's source. */
  readonly unpatched: Inventory;
  readonly patched: Inventory;
  /** Whether the patch defines this name and its tests use it. */
  readonly isNewName: (name: string) => boolean;
}

/** The patch's own tests that are red on the base's source, for a better reason than a name that is not there yet. */
export function reproductions({ base, unpatched, patched, isNewName }: AddedTests): TestResult[] {
  const lacksNewName = ({ message }: TestResult): boolean =>
    [...message.matchAll(missingName)].some(([, quoted, ...bare]) => {
      const name = quoted?.includes("/") ? basename(quoted, extname(quoted)) : quoted?.split(".").at(-1);
      return isNewName(name ?? bare.find(Boolean) ?? "");
    });
  const newlyRed = [...unpatched.values()].filter(
    ({ id, outcome }) => outcome === "failed" && base.get(id)?.outcome !== "failed",
  );
  const excused = new Set(newlyRed.filter(lacksNewName).map(({ unit }) => unit));
  return newlyRed
    .filter(({ unit }) => !excused.has(unit))
    .flatMap((red) =>
      red.kind === "test"
        ? (patched.get(red.id) ?? [])
        : [...patched.values()].filter((test) => isUnder(test, red) && !base.has(test.id)),
    )
    .filter(isPassingTest);
}
