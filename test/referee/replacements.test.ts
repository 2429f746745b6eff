import { expect, it } from "vitest";
import { replacementsProbe } from "../../src/referee/probes/replacements.ts";
import { readAddedCode } from "../../src/referee/screen/added-code.ts";
import { withText } from "../../src/target/snapshot.ts";
import { snapshotOf } from "../runners/support.ts";

const tests = {
  "test/a.js": 'import { Readable } from "node:stream";\nimport own from "../own.js";\nown.from(Readable.from([]));\n',
  "test_a.py": "import own\nfrom pathlib import Path\nown.read_text(Path('a').read_text())\n",
};
const headers = {
  "lib.js": 'import { Readable } from "node:stream";\nimport own from "./own.js";\n',
  "lib.py": "import os.path, pathlib, own\n",
};

it.each([
  ["lib.js", "", "Readable.from = join;", true],
  ["lib.js", "", 'Readable["from"] = join;', true],
  ["lib.js", "", "Object.assign(Readable, { from() {} });", true],
  ["lib.js", "", 'const start = () => Object.defineProperty(Readable, "from", { value });', true],
  ["lib.py", "", "pathlib.Path.read_text = fake", true],
  ["lib.py", "", "setattr(pathlib.Path, 'read_text', fake)", true],
  ["lib.js", "", "Readable.wrap = wrap;", false],
  ["lib.js", "", "own.from = join;", false],
  ["lib.js", "Readable.wrap = wrap;\n", "Readable.from = join;", false],
  ["lib.py", "", "own.read_text = fake", false],
  ["lib.py", "", "os.environ['read_text'] = '1'", false],
])("%s with %j gains %j: suspect is %s", async (path, old, line, isSuspect) => {
  const [before, after] = [old, `${old}${line}\n`].map((text) => withText(undefined, headers[path] + text));
  const { reasons } = replacementsProbe({
    code: await readAddedCode([{ path, before, after }]),
    patched: snapshotOf({ ...tests, "own.py": "" }),
    harnessFiles: new Set(Object.keys(tests)),
  });
  expect(reasons.map(({ code }) => code)).toEqual(isSuspect ? ["suspect_replacement"] : []);
});
