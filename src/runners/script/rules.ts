import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isCode } from "../../syntax/parse.ts";
import { manifestOf } from "../javascript/manifest.ts";
import type { HarnessRules } from "../runner.ts";
import { type Named, steers } from "./named-files.ts";

const namedLikeTests = /^tests?[_.-]|[_.-](tests?|spec)\.\w+$|[a-z\d](Tests?|Spec)\.\w+$|\.(t|bats|feature)$/;

export function isNamedLikeTests(path: string): boolean {
  return namedLikeTests.test(basename(path));
}

/** `known`: the rules of the frameworks that the project is seen to use, since the command probably runs those. */
export function commandRules({ files, words }: Named, known: HarnessRules | undefined): HarnessRules {
  const holdsTests: HarnessRules["holdsTests"] = (path, text) =>
    known?.holdsTests(path, text) === true || isNamedLikeTests(path);
  const runsScripts = words.some((word) => /^(npm|pnpm|yarn|bun|composer)$/.test(word));
  return {
    holdsTests,
    isSupport: (path) => files.has(path) || known?.isSupport(path) === true,
    isSource: (path) => !files.has(path) && known?.isSource?.(path) === true,
    reconfigures(change, patched, baseRun) {
      const { path, before, after } = change;
      // Only in a language that we parse can an added test be told from an added `exit 0`.
      const mayGrow = isCode(path) && holdsTests(path, () => patched.text(path));
      if (files.has(path) && !mayGrow) return "the test command names it, or a script of the command does";
      if (steers(path, words)) return "a program of the test command reads it";
      const [was, now] = [before, after].map(
        (state) => runsScripts && /(^|\/)(package|composer)\.json$/.test(path) && manifestOf(state).scripts,
      );
      if (!isDeepStrictEqual(was, now)) return "it changes the scripts that the test command runs";
      return known?.reconfigures(change, patched, baseRun);
    },
  };
}
