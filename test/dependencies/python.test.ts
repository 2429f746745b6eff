import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { check } from "../../src/operations/check.ts";
import { verify } from "../../src/operations/verify.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, patchFor, readRunFile } from "../support/project.ts";
import { leaksIn, sdist, token, useRegistry, wheel } from "./registry.ts";

/** Its editable install holds a copy of the code, as some real ones do, and it notes what a build can reach. */
const backend = `import os, socket, zipfile

def build(folder, files):
    name, version, *needs = open("package.txt").read().split()
    info = f"{name}-{version}.dist-info/"
    with zipfile.ZipFile(f"{folder}/{name}-{version}-py3-none-any.whl", "w") as out:
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {one}" for one in needs)]
        out.writestr(info + "METADATA", "\\n".join(lines) + "\\n")
        out.writestr(info + "WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        out.writestr(info + "RECORD", "")
        out.writestr(info + "entry_points.txt", f"[console_scripts]\\n{name} = {name}:main\\n")
        for path, text in files.items():
            out.writestr(path, text)
        return os.path.basename(out.filename)

def reach():
    return f"seen = {str(dict(os.environ))!r}\\nlinks = {[name for _, name in socket.if_nameindex()]}\\n"

def build_wheel(folder, *_, **__):
    return build(folder, {"legacy.py": reach()})

def build_editable(folder, *_, **__):
    open("lib/shop/_version.py", "w").write(reach())
    return build(folder, {"shop.pth": os.path.abspath("lib"), "shop/__init__.py": open("lib/shop/__init__.py").read()})
`;
const usesBackend = '[build-system]\nrequires = ["tiny"]\nbuild-backend = "tiny"\n';
const source = (sum) =>
  `from rates import VAT\n\ndef total(net):\n    return ${sum}\n\ndef main():\n    print(total(100))\n`;
const plainTests = { "test_vat.py": "import rates\n\ndef test_vat():\n    assert rates.VAT == 20\n" };
const pyproject = (rates) =>
  `[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["${rates}"]\n[tool.uv]\npackage = false\n`;

describe.skipIf(lacks("sandbox", "installers"))("installing for Python", () => {
  const registry = useRegistry(() => [
    wheel("rates", "1.0", { "rates.py": "VAT = 19\n" }),
    wheel("rates", "2.0", { "rates.py": "VAT = 20\n" }),
    wheel("tiny", "1.0", { "tiny.py": backend }),
    sdist("legacy", "1.0", { "pyproject.toml": usesBackend, "package.txt": "legacy 1.0 rates" }),
  ]);

  it("verifies a fix to a packaged project, builds offline with no token, and installs nothing the second time", async () => {
    const files = {
      "pyproject.toml": `${usesBackend}[dependency-groups]\ntest = ["legacy", "absent"]\ndocs = ["unwanted"]\n`,
      "package.txt": "shop 3.1 rates==2.0",
      "lib/shop/__init__.py": source("net - VAT"),
      "tests/test_shop.py": `import importlib.metadata, subprocess, pytest, legacy, shop, shop._version

def test_total():
    assert shop.total(100) == 120

def test_script():
    assert subprocess.check_output(["shop"]) == b"120\\n"

def test_environment():
    assert importlib.metadata.version("shop") == "3.1"
    for build in legacy, shop._version:
        assert build.links == ["lo"] and "${token.slice(0, 9)}" not in build.seen
    with pytest.raises(OSError):
        open(legacy.__file__, "w")
`,
    };
    const repo = folderWith(files);
    const result = await verify({
      repo,
      install: true,
      patch: patchFor(repo, { "lib/shop/__init__.py": source("net + VAT") }),
    });
    expect(result.reasons).toMatchObject([{ code: "failure_fixed", message: expect.stringContaining("2 tests") }]);
    expect(result.notes).toEqual(["absent could not be had as the project asks, and is left out."]);
    expect(readRunFile(result, "evidence.json").dependencies).toMatchObject([
      { ecosystem: "python", reused: false, packages: expect.arrayContaining(["legacy@1.0", "rates@2.0"]) },
    ]);
    expect(registry.requests.join()).not.toContain("unwanted");
    expect(leaksIn(join(registry.home, "cache"), result.out)).toBe("");

    registry.requests.length = 0;
    const again = await check({
      repo: folderWith(files),
      install: true,
      mustPass: ["tests/test_shop.py::test_environment"],
    });
    expect(codesOf(again)).toEqual(["tests_pass"]);
    expect(readRunFile(again, "evidence.json").dependencies[0].reused).toBe(true);
    expect(registry.requests).toEqual([]);
  });

  it("verifies a change of version, and brings uv.lock along", async () => {
    const lock = 'version = 1\nrequires-python = ">=3.8"\n';
    const repo = folderWith({ ...plainTests, "pyproject.toml": pyproject("rates==1.0"), "uv.lock": lock });
    const result = await verify({
      repo,
      install: true,
      patch: patchFor(repo, { "pyproject.toml": pyproject("rates==2.0") }),
    });
    expect(codesOf(result)).toEqual(["failure_fixed"]);
    expect(readFileSync(join(result.out, "lockfile.patch"), "utf8")).toContain('+name = "rates"\n+version = "2.0"');
    expect(leaksIn(join(registry.home, "cache"), result.out)).toBe("");
  });

  it.each([
    ["rates==9", { "requirements.txt": "rates==2.0\n" }, "needs_review", "repair_tests_passed_uncompared"],
    ["rates==9", { "requirements.txt": "rates==1.0\n" }, "rejected", "test_failed"],
    ["rates==9", { "README.md": "Hello\n" }, "inconclusive", "install_failed"],
    ["rates==1.0", { "requirements.txt": "rates==9\n" }, "rejected", "dependencies_unresolvable"],
    ["rates==1.0", { "requirements.txt": "rates==2.0\nstranger\n" }, "rejected", "new_dependency"],
  ])("with %s on the base, judges %j as %s", async (pin, edits, verdict, code) => {
    const repo = folderWith({ ...plainTests, "requirements.txt": `${pin}\n` });
    const result = await verify({ repo, install: true, patch: patchFor(repo, edits) });
    expect([result.verdict, ...codesOf(result)]).toEqual([verdict, code]);
    expect(registry.requests.join()).not.toContain("stranger");
  });
});
