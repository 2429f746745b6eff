import { basename, dirname, extname, join } from "node:path";
import type { Snapshot } from "../../target/snapshot.ts";
import { callsGlobals } from "../javascript/files.ts";
import type { Framework } from "../javascript/framework.ts";
import { runnerFor } from "../javascript/suite.ts";
import type { Runner } from "../runner.ts";

export const jest: Framework = {
  name: "jest",
  packages: ["jest", "react-scripts"],
  aliases: ["jest-cli"],
  dropped: {
    flags:
      /^(-[biou]|--(no-)?(bail|ci|cache|coverage|collect-?[cC]overage|watch\w*|watch-all|run-?[iI]n-?[bB]and|force-?[eE]xit|update-?[sS]napshot|only(Changed|Failures)|lastCommit|passWithNoTests|randomize|notify|json|colors?|detectOpenHandles))$/,
    withValue:
      /^(-w|--(max-?[wW]orkers|reporters|shard|changedSince|cacheDirectory|outputFile|filter|testResultsProcessor|coverage[A-Z]\w+|collectCoverageFrom))$/,
  },
  settingsFiles: /^(jest([.-].+)?\.config(\..+)?\.\w+|jest-preset\.\w+|jest\.json)$/,
  manifestKeys: ["jest"],
  caches: true,
  declaresTests: callsGlobals,
  isolatesFiles: () => true,
  takesUp: automaticMock,
};

export const jestRunner: Runner = runnerFor(jest);

/** A mock of one of the project's modules lies beside it, and waits for `jest.mock`. That of a package does not wait. */
function automaticMock(path: string, patched: Snapshot): string | undefined {
  if (!/(^|\/)__mocks__\//.test(path)) return undefined;
  const stem = join(dirname(dirname(path)), basename(path, extname(path)));
  const hasOriginal = [".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs"].some((ending) => patched.has(stem + ending));
  return hasOriginal ? undefined : "Jest puts it in place of the package of that name, in every test";
}
