import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { pythonToolchain } from "../../src/environment/python.ts";
import { check } from "../../src/operations/check.ts";
import { fileOf } from "../sandbox/jobs.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, repositoryWith, writeFiles } from "../support/project.ts";
import { targetAt, workshopFor } from "../target/helpers.ts";

afterEach(() => vi.unstubAllEnvs());

describe("the choice of Python", () => {
  const fake = (folder, { pytest = true } = {}) => ({
    [`${folder}/pyvenv.cfg`]: "",
    [`${folder}/bin/python`]: "",
    [`${folder}/lib/python3.12/site-packages/${pytest ? "pytest" : "other"}/__init__.py`]: "",
  });
  const chosen = (folder, name) => pythonToolchain(targetAt(folder), name)?.executable;

  it("is --python, the active virtualenv, or the project's own, in that order", () => {
    const [repo, active] = [folderWith({ ...fake(".venv"), ...fake("other") }), folderWith(fake("."))];
    expect(chosen(repo)).toBe(join(repo, ".venv/bin/python"));
    vi.stubEnv("VIRTUAL_ENV", active);
    expect(chosen(repo)).toBe(join(active, "bin/python"));
    expect(chosen(repo, join(repo, "other/bin/python"))).toBe(join(repo, "other/bin/python"));
    expect(() => chosen(repo, "no-such-python")).toThrow("names no program");
  });

  it("passes over a virtualenv without pytest, and looks above a subfolder but not beside it", () => {
    const repo = repositoryWith({ "app/a.py": "" });
    writeFiles(repo, { ...fake("app/.venv", { pytest: false }), ...fake("beside/.venv"), ...fake("env") });
    expect(chosen(join(repo, "app"))).toBe(join(repo, "env/bin/python"));
  });

  it("asks a version manager in the project's folder, unless the project points it at a program", () => {
    const manager = folderWith({ "shims/python3": '#!/bin/sh\npwd > "$0.asked"; echo "$0"' });
    const shim = join(manager, "shims/python3");
    chmodSync(shim, 0o755);
    vi.stubEnv("PATH", `${manager}/shims:${process.env.PATH}`);
    const askedIn = (repo) => chosen(repo) && readFileSync(`${shim}.asked`, "utf8").trim();
    const honest = folderWith({ ".python-version": "3.12.1\n" });
    expect(askedIn(honest)).toBe(honest);
    expect(askedIn(folderWith({ ".tool-versions": "python path:./tools\n" }))).toBe("/");
  });

  it("never runs a virtualenv's Python outside the sandbox", () => {
    const repo = folderWith({ ...fake(".venv"), ".venv/bin/python": '#!/bin/sh\ntouch "$0.ran"' });
    chmodSync(join(repo, ".venv/bin/python"), 0o755);
    expect(existsSync(`${chosen(repo)}.ran`)).toBe(false);
  });
});

describe.skipIf(lacks("sandbox", "pytest"))("a Python environment in the sandbox", () => {
  let python: string;
  let pytestSite: string;
  beforeAll(() => {
    const ask =
      "import os, sys, pytest; print(os.path.realpath(sys.executable)); print(os.path.dirname(pytest.__path__[0]))";
    [python, pytestSite] = execFileSync("python3", ["-c", ask], { encoding: "utf8" }).split("\n");
  });

  /** Makes a virtualenv that borrows pytest from wherever it is installed, and gives its site-packages. */
  function virtualenv(folder, ...flags) {
    execFileSync(python, ["-m", "venv", "--without-pip", ...flags, folder]);
    const site = join(folder, "lib", readdirSync(join(folder, "lib"))[0], "site-packages");
    writeFiles(site, { "borrowed.pth": `${pytestSite}\n` });
    return site;
  }

  async function outputOf(code, repo, { layer = [], ...options } = {}) {
    const target = targetAt(repo);
    const workshop = await workshopFor(target, options);
    const toolchain = workshop.python();
    const task = { command: [toolchain.executable, "-c", code], toolchains: [toolchain], timeoutMs: 60_000 };
    return (await workshop.run(target.workingTree.with(layer), task)).log.trim();
  }

  it.each(["--symlinks", "--copies", "--system-site-packages"])("is a local virtualenv made with %s", async (flag) => {
    const repo = folderWith();
    writeFiles(virtualenv(join(repo, ".venv"), flag), { "dependency.py": "" });
    const code = "import sys, dependency; print(sys.prefix, sys.base_prefix)";
    const outside = execFileSync(join(repo, ".venv/bin/python"), ["-c", code], { encoding: "utf8" }).trim();
    expect(await outputOf(code, repo)).toBe(outside);
  });

  it("is an active virtualenv, and nothing else of the home that holds it", async () => {
    const home = folderWith({ notes: "", "env/pip.conf": "", "env/share/data": "" });
    writeFiles(virtualenv(join(home, "env")), { "dependency.py": "" });
    vi.stubEnv("VIRTUAL_ENV", join(home, "env"));
    vi.stubEnv("TOKEN", "marker");
    const paths = JSON.stringify(["notes", "env/pip.conf", "env/share/data"].map((name) => join(home, name)));
    const code = `import os, dependency; print(os.getenv("TOKEN"), *map(os.path.exists, ${paths}))`;
    expect(await outputOf(code, folderWith())).toBe("None False False True");
  });

  it("is an interpreter named by a lone symlink", async () => {
    const link = join(folderWith(), "python3");
    symlinkSync(python, link);
    const code = "import os, sys; print(os.path.realpath(sys.executable))";
    expect(await outputOf(code, folderWith(), { python: link })).toBe(python);
  });

  it("imports the patched copy of an editable install", async () => {
    const repo = folderWith({ "src/calc.py": "print('disk')" });
    writeFiles(virtualenv(join(repo, ".venv")), { "__editable__.calc.pth": `${repo}/src\n` });
    const layer = [{ path: "src/calc.py", after: fileOf("print('patched')") }];
    expect(await outputOf("import calc", repo, { layer })).toBe("patched");
  });

  it("shows an editable dependency less its secrets, and no other folder that a .pth file names", async () => {
    const library = repositoryWith({ "pyproject.toml": "", "library.py": "", ".env": "marker" });
    const other = folderWith({ "pyproject.toml": "", ".env": "marker" });
    const [repo, documents] = [folderWith(), folderWith({ notes: "marker" })];
    writeFiles(library, { ".git/note": "marker" });
    writeFiles(virtualenv(join(repo, ".venv")), { "links.pth": [library, documents, `${other}/.env`].join("\n") });
    const code = `import os, library; os.system("grep -rs marker ${library} ${other} ${documents}"); print("end")`;
    // Python 3.15 names each folder of a .pth file that it does not find.
    expect((await outputOf(code, repo)).replace(/^In .*links\.pth: .* does not exist.*\n/, "")).toBe("end");
  });

  it.each([
    ["is not installed", {}],
    ["has an older copy installed", { "calc/__init__.py": "origin = 'installed'" }],
  ])("tests the project's own code in a src layout that %s", async (_, installed) => {
    const repo = folderWith({
      "src/calc/__init__.py": "origin = 'project'",
      "tests/test_calc.py": "import calc\ndef test_origin():\n    assert calc.origin == 'project'\n",
    });
    writeFiles(virtualenv(join(repo, ".venv")), installed);
    const { tests } = await check({ repo });
    expect(tests).toEqual([{ id: "tests/test_calc.py::test_origin", outcome: "passed", message: "" }]);
  });
});
