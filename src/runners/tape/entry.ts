import { basename, join } from "node:path";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Word } from "../javascript/calls.ts";
import { importsNodeTest, importsPackage, mayHoldTests } from "../javascript/files.ts";
import { dependsOn } from "../javascript/manifest.ts";
import type { Command } from "../javascript/scripts.ts";

/** tape needs no program of its own: `node test/index.js` will do, whether that file holds the tests or loads them. */
export function tapeEntryOf({ cwd, words }: Command, base: Snapshot): Word | undefined {
  const node = words.findIndex(({ text }) => /^(node|tsx|ts-node|babel-node|nyc|c8)$/.test(basename(text)));
  if (node < 0 || !dependsOn(base, cwd, "tape")) return undefined;
  return words.slice(node + 1).find(({ text }, at) => {
    const path = ["", ".js", "/index.js"].map((ending) => join(cwd, text + ending)).find((one) => base.has(one));
    if (!path || /^-(r|-require|-import)$/.test(words[node + at]?.text ?? "")) return false;
    const code = base.text(path);
    const isOthers = importsNodeTest(code) || importsPackage(code, "(node:)?assert(/strict)?");
    const isStarted = words
      .slice(node + 1, node + 1 + at)
      .every((word, index, all) => /^(-|node$)/.test(word.text) || all[index - 1]?.text.startsWith("-"));
    return isStarted && (importsPackage(code, "tape") || (mayHoldTests(path) && !isOthers));
  });
}
