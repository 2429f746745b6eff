import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { verify } from "../../src/index.ts";
import { broken, fixed, nodeTests } from "../referee/support.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, patchFor, writeFiles } from "../support/project.ts";

/** A second worktree often borrows the first one's environment, whose links lead back there. */
const checkouts = [
  ["this checkout", "verified", "failure_fixed"],
  ["another checkout", "inconclusive", "installed_copy_imported"],
];

/** Of a new virtualenv in the project, which borrows our pytest. */
function sitePackagesOf(repo) {
  const ask = "import os, pytest; print(os.path.dirname(pytest.__path__[0]))";
  const [venv, borrowed] = [join(repo, ".venv"), execFileSync("python3", ["-c", ask], { encoding: "utf8" })];
  execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
  const site = join(venv, "lib", readdirSync(join(venv, "lib"))[0], "site-packages");
  writeFiles(site, { "borrowed.pth": borrowed });
  return site;
}

const adding = (operator) => `def add(a, b):\n    return a ${operator} b\n`;
const tests = "import calc\ndef test_adds():\n    assert calc.add(2, 3) == 5\n";

describe.skipIf(lacks("sandbox")).each(checkouts)("a project that is installed from %s", (from, verdict, code) => {
  async function expectVerdict(files, fix, install) {
    const repo = folderWith(files);
    install(repo, from === "this checkout" ? repo : folderWith(files));
    const result = await verify({ repo, patch: patchFor(repo, fix) });
    expect([result.verdict, codesOf(result)[0]]).toEqual([verdict, code]);
  }

  it(`field case: is ${verdict} for a fix in the workspace that the tests import`, async () => {
    const files = {
      "package.json": '{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}',
      "packages/a/package.json": '{"name": "a", "scripts": {"test": "node --test"}}',
      "packages/a/a.test.js": nodeTests({ adds: "assert.equal(lib.add(2, 3), 5);" }).replace("../lib.js", "b"),
      "packages/b/package.json": '{"name": "b"}',
      "packages/b/index.js": broken,
    };
    await expectVerdict(files, { "packages/b/index.js": fixed }, (repo, origin) => {
      mkdirSync(join(repo, "node_modules"));
      symlinkSync(join(origin, "packages/b"), join(repo, "node_modules/b"));
    });
  });

  it.skipIf(lacks("pytest"))(`field case: is ${verdict} for a fix after \`pip install -e .\``, async () => {
    // Only the install says where this package is. Had it been `src/`, that would come first in any case.
    const source = (operator) => ({ "core/src/calc/__init__.py": adding(operator) });
    const files = { "core/pyproject.toml": "", ...source("-"), "test_a.py": tests };
    await expectVerdict(files, source("+"), (repo, origin) => {
      writeFiles(sitePackagesOf(repo), { "__editable__.calc-1.pth": `${origin}/core/src\n` });
    });
  });
});

it.skipIf(lacks("sandbox", "pytest"))(
  "is inconclusive where the build installed the package under another name",
  async () => {
    const repo = folderWith({ "core/__init__.py": adding("-"), "test_a.py": tests });
    writeFiles(sitePackagesOf(repo), { "calc/__init__.py": adding("-") });
    const result = await verify({ repo, patch: patchFor(repo, { "core/__init__.py": adding("+") }) });
    expect(codesOf(result)[0]).toBe("installed_copy_imported");
  },
);
