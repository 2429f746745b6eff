import { basename, dirname, join } from "node:path";
import { type GoModule, isHiddenFromGo } from "../../environment/go.ts";
import { once } from "../../support/collections.ts";
import { isWithin } from "../../support/places.ts";
import { type Snapshot, textOf } from "../../target/snapshot.ts";
import type { HarnessRules } from "../runner.ts";

const forTests =
  /(^|\/)(tests?|testing|e2e|test_?(utils?|helpers?|kit|lib|support)|\w+test|mocks?|fakes?|fixtures?|assert|require)(\/|$)/;

export function isGoTest(path: string): boolean {
  return path.endsWith("_test.go") && !isHiddenFromGo(path);
}

export function goRules(base: Snapshot, modules: readonly GoModule[]): HarnessRules {
  const imports = once(() => {
    const files = Map.groupBy(
      [...base.paths].filter((path) => path.endsWith(".go") && !isHiddenFromGo(path)),
      isGoTest,
    );
    const importedBy = (paths: readonly string[] = []): Set<string> =>
      new Set(paths.flatMap((path) => importsOf(base.text(path))));
    const shipped = files.get(false)?.filter((path) => !forTests.test(dirname(path)));
    return {
      byTests: importedBy(files.get(true)),
      bySource: importedBy(shipped),
      tested: new Set(files.get(true)?.map((path) => dirname(path))),
    };
  });
  const importPathOf = (folder: string): string => {
    const vendored = folder.split(/(?:^|\/)vendor\//)[1];
    const module = moduleOf(folder, modules);
    return vendored ?? join(module?.name ?? "", module?.folder === "." ? folder : folder.slice(module?.folder.length));
  };

  /** A package that only tests import, and that is made for them. One with tests of its own is a product, like `httptest`. */
  const isSupport = (path: string): boolean => {
    if (!path.endsWith(".go") || isGoTest(path)) return false;
    const [folder, { byTests, bySource, tested }] = [dirname(path), imports()];
    const name = importPathOf(folder);
    if (!byTests.has(name) || bySource.has(name)) return false;
    if (/(^|\/)vendor\//.test(path)) return true;
    const isMadeForTests = forTests.test(folder) || importsOf(base.text(path)).includes("testing");
    return isMadeForTests && (!tested.has(folder) || /(^|\/)internal\//.test(path));
  };

  return {
    holdsTests: isGoTest,
    isSupport,
    isSource: (path) =>
      path.endsWith(".go") &&
      !isGoTest(path) &&
      !isHiddenFromGo(path) &&
      !isSupport(path) &&
      (!/(^|\/)(tests?|e2e)\//.test(path) || imports().bySource.has(importPathOf(dirname(path)))),
    reconfigures({ path, before, after }, _, { results }) {
      const name = basename(path);
      if (!/^go\.(mod|work)$/.test(name) || isHiddenFromGo(path)) return undefined;
      if (!before || !after) {
        const hasTestsBelow = dirname(path) === "." || results.some(({ file }) => isWithin(file, dirname(path)));
        return hasTestsBelow ? "it decides which module the tests belong to" : undefined;
      }
      const [was, now] = [before, after].map((state) => steeringOf(textOf(state)));
      return was === now ? undefined : "its module, replace, use, ignore or godebug lines decide what is built";
    },
  };
}

/** The innermost module around a file or folder. */
export function moduleOf(path: string, modules: readonly GoModule[]): GoModule | undefined {
  const around = modules.filter(({ folder }) => folder === "." || isWithin(path, folder));
  return around.find(({ folder }) => around.every((other) => other.folder === "." || isWithin(folder, other.folder)));
}

function importsOf(text: string): string[] {
  const declarations = text.match(/^import\s*(\([^)]*|.*)/gm) ?? [];
  return declarations.flatMap((declaration) => [...declaration.matchAll(/"([^"\n]+)"/g)].map(([, name = ""]) => name));
}

/** The directives that are more than a version. */
function steeringOf(text: string): string {
  const directives =
    text.replace(/\/\/.*/g, "").match(/^[ \t]*(module|replace|use|ignore|godebug)\b\s*(\([^)]*|.*)/gm) ?? [];
  const words = directives.flatMap((directive) => {
    const [verb, ...rest] = directive.replace(/[()]/g, " ").trim().split(/\s+/);
    return rest.filter((word) => !/^v\d+\./.test(word)).map((word) => `${verb} ${word}`);
  });
  return words.join();
}
