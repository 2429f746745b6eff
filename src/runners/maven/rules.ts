import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { FileChange } from "../../patch/change.ts";
import { foldersAbove, isWithin } from "../../support/places.ts";
import { type Snapshot, textOf } from "../../target/snapshot.ts";
import type { HarnessRules } from "../runner.ts";
import { decisivePartOf, testFoldersOf } from "./pom.ts";

export const frameworkPackage =
  /^(junit|patchwarden|org\.(junit|opentest4j|testng|hamcrest|assertj|mockito)|com\.google\.common\.truth)\./;
const testCode = /\.(java|kt|groovy|scala)$/;
const definesTests =
  /^[ \t]*(?:\w+[ \t]+)*@(?:\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory|RunWith|Suite)\b|\bextends\s+\w*(TestCase|Test|Specification)\b/m;
/** The frameworks and javac look for these on the class path. */
const foundOnClassPath =
  /(^|\/)(junit-platform\.properties|testng[\w-]*\.xml|lombok\.config|mockito-extensions\/.+|META-INF\/services\/(org\.(junit|testng|assertj|apache\.maven)|javax\.annotation\.processing|com\.sun\.source)\..+)$/;

export function looksLikeTests(text: string): boolean {
  return definesTests.test(text);
}

export function mavenRules(base: Snapshot): HarnessRules {
  const named = testFoldersOf(base);
  const isSupport = (path: string): boolean =>
    /(^|\/)src\/(test|it)[\w-]*\//.test(path) || named.some((folder) => isWithin(path, folder));
  return {
    holdsTests: (path, text) => testCode.test(path) && isSupport(path) && looksLikeTests(text()),
    isSupport,
    isSource: (path) => /(^|\/)src\/main\//.test(path) && !isSupport(path),
    reconfigures(change) {
      const { path, before, after } = change;
      if (/(^|\/)\.mvn\//.test(path) && !/(^|\/)\.mvn\/wrapper\//.test(path)) return "it changes how Maven starts";
      if (foundOnClassPath.test(path)) return "the test framework or the compiler loads it without being asked";
      if (isProduct(path, base)) return "it lies among the build's products";
      if (/^(.+-)?pom\.xml$/.test(basename(path)) && !isSupport(path)) {
        const [was, now] = [before, after].map((state) => state && decisivePartOf(textOf(state)));
        return isDeepStrictEqual(was, now)
          ? undefined
          : "it changes the build, its properties or what the tests depend on";
      }
      return shadowing(change, base);
    },
  };
}

function isProduct(path: string, base: Snapshot): boolean {
  const isOutput = (folder: string): boolean =>
    basename(folder) === "target" && base.has(join(dirname(folder), "pom.xml"));
  return foldersAbove(path).some(isOutput) || /^\.patchwarden-maven\/|(^|\/)src\/main\/.*\.class$/.test(path);
}

/** A new class in a framework's package, unless the project is that framework or an extension of it. */
function shadowing({ path, before, after }: FileChange, base: Snapshot): string | undefined {
  if (before || !testCode.test(path)) return undefined;
  const owner = frameworkPackage.exec(`${/^[ \t]*package\s+([\w.]+)/m.exec(textOf(after))?.[1]}.`)?.[1];
  const isOwn = (): boolean => [...base.paths].some((other) => other.includes(`/${owner?.replaceAll(".", "/")}/`));
  return owner && !isOwn() ? `it would be loaded in place of a class of ${owner}` : undefined;
}
