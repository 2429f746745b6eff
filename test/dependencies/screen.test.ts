import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { declaredPackages, languageVersions } from "../../src/environment/manifests/index.ts";
import { changesDependencies, screenDependencies } from "../../src/referee/dependencies/screen.ts";
import { snapshotOf, stateOf } from "./snapshot.ts";

const json = JSON.stringify;
const npmLock = (entry, more = {}) => json({ packages: { "node_modules/a": { version: "1.0.0", ...entry }, ...more } });
const pom = (body) => `<?xml version="1.0"?><project xmlns="http://maven.apache.org/POM/4.0.0">${body}</project>`;
const artifact = (name, version = 1) =>
  `<dependency><groupId>g</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency>`;
const dependencies = (...all) => `<dependencies>${all.join("<!-- and -->")}</dependencies>`;
const crate = (source) => `[[package]]\nname = "a"\nversion = "1.0.0"\nsource = "${source}"\n`;
const yarn = (address) => `a@^1:\n  version "1.0.0"\n  resolved "${address}#abc"\n`;
const berry = (resolution) =>
  `__metadata:\n  version: 8\n\n"a@npm:^1":\n  version: 1.0.0\n  resolution: "${resolution}"\n`;
const [newName, newSource] = ["new_dependency", "new_dependency_source"];

it("reads a requirements file as PowerShell writes it", () => {
  const files = snapshotOf({ "requirements.txt": Buffer.from("\ufeffa==1\r\n", "utf16le") });
  expect(declaredPackages(files)).toMatchObject([{ name: "a", version: "==1" }]);
});

/** For each file: the base, a change of version, and changes that are refused. */
const cases = {
  "requirements.txt": [
    "A_b==1 # why\n",
    "a-b[x]>=2 ; python_version > '3' \\\n  --hash=sha256:00\n",
    {
      "a-b\nc\n": newName,
      "a-b\nc==1 --global-option=x\n": newName,
      "a-b @ https://example.test/a.whl\n": newSource,
      "-e git+https://example.test/a#egg=a_b\n": newSource,
      "--extra-index-url https://example.test\na-b\n": newSource,
    },
  ],
  "pyproject.toml": [
    '[project]\nname = "me"\ndependencies = ["a<2"]\n',
    '[project]\nname = "me"\ndependencies = ["a"]\n[dependency-groups]\ndev = ["me[x]"]\n',
    {
      '[build-system]\nrequires = ["c"]\n': newName,
      '[tool.poetry.group.x.dependencies]\nc = "^1"\n': newName,
      '[project]\ndependencies = ["a"]\n[tool.uv.sources]\na = { git = "https://example.test/a" }\n': newSource,
      '[[tool.uv.index]]\nurl = "https://example.test"\n': newSource,
    },
  ],
  "setup.py": [
    "setup(install_requires=['a'])",
    "NEEDS = ['a>=2']\nsetup(name='x', install_requires=NEEDS)",
    {
      "setup(extras_require={'test': ['a', 'c']})": newName,
    },
  ],
  "setup.cfg": [
    "[options]\ninstall_requires =\n  a\n",
    "[options]\ninstall_requires = a>1\n",
    { "[options.extras_require]\nx = c\n": newName },
  ],
  "tox.ini": ["[testenv]\ndeps = a\n", "[testenv]\ndeps =\n  py3: a<2\n", { "[testenv]\ndeps =\n  a\n  c\n": newName }],
  "uv.lock": [
    '[[package]]\nname = "a"\nversion = "1"\n',
    '[[package]]\nname = "a"\nversion = "2"\nsource = { registry = "https://pypi.org/simple" }\n',
    {
      '[[package]]\nname = "a"\nversion = "1"\nwheels = [{ url = "https://example.test/a.whl" }]\n': newSource,
    },
  ],
  "package.json": [
    json({ dependencies: { a: "1" } }),
    json({ devDependencies: { a: "^2" }, overrides: { a: "2" } }),
    {
      [json({ optionalDependencies: { c: "1" } })]: newName,
      [json({ dependencies: { a: "npm:c@1" } })]: newSource,
      [json({ dependencies: { a: "someone/a" } })]: newSource,
      [json({ dependencies: { a: "file:./a" } })]: newSource,
      [json({ overrides: { x: { a: "https://example.test/a.tgz" } } })]: newSource,
      [json({ resolutions: { "**/a": "npm:c@1" } })]: newSource,
      [json({ pnpm: { overrides: { "x>a@1": "npm:c@1" } } })]: newSource,
    },
  ],
  "package-lock.json": [
    npmLock({}),
    npmLock({ version: "2.0.0", resolved: "https://registry.npmjs.org/a/-/a-2.0.0.tgz" }),
    {
      [npmLock({}, { "node_modules/a/node_modules/@s/c": {} })]: newName,
      [npmLock({ resolved: "https://example.test/a/-/a-1.0.0.tgz" })]: newSource,
      [npmLock({ resolved: "https://registry.npmjs.org/c/-/c-1.0.0.tgz" })]: newSource,
      [npmLock({ resolved: "https://registry.npmjs.org/a/-/../../c/-/c-1.0.0.tgz" })]: newSource,
      [npmLock({ resolved: "https://registry.npmjs.org/@s/a/-/a-1.0.0.tgz" })]: newSource,
    },
  ],
  "pnpm-lock.yaml": [
    "packages:\n  /a/1.0.0: {}\n",
    "packages:\n  a@2.0.0: {}\n",
    {
      "packages:\n  '@s/c@1.0.0': {}\n": newName,
      "---\npackages:\n  c@1.0.0: {}\n---\npackages:\n  a@1.0.0: {}\n": newName,
      "packages:\n  a@1.0.0:\n    resolution: {tarball: 'https://example.test/a.tgz'}\n": newSource,
      "snapshots:\n  x@1.0.0:\n    dependencies:\n      a: c@1.0.0\n": newSource,
    },
  ],
  "yarn.lock": [
    yarn("https://registry.yarnpkg.com/a/-/a-1.0.0.tgz"),
    berry("a@npm:2.0.0").replace("1.0.0", "2.0.0"),
    {
      [yarn("https://example.test/a.tgz")]: newSource,
      [berry("c@npm:1.0.0")]: newSource,
    },
  ],
  "go.mod": [
    "module m\nrequire x.test/a v1.0.0\n",
    "module m\nrequire (\n\tx.test/a v1.1.0\n)\n",
    {
      "require (\n\tx.test/a v1.0.0\n\tx.test/c v1.0.0 // indirect\n)\n": newName,
      "replace x.test/a v1.0.0 => x.test/c v1.0.0\n": newSource,
    },
  ],
  "Cargo.toml": [
    '[dependencies]\na = "1"\n',
    '[dependencies.a]\nversion = "2"\n',
    {
      "[target.'cfg(unix)'.build-dependencies]\nc = '1'\n": newName,
      '[patch.crates-io]\na = { git = "https://example.test/a" }\n': newSource,
    },
  ],
  "Cargo.lock": [
    crate("registry+https://github.com/rust-lang/crates.io-index"),
    crate("sparse+https://index.crates.io/").replace("1.0", "1.1"),
    {
      [crate("git+https://example.test/a#00")]: newSource,
    },
  ],
  "pom.xml": [
    pom(dependencies(artifact("a"))),
    pom(`<properties><v>2</v></properties>${dependencies(artifact("a", "\u0024{v}"))}`),
    {
      [pom(dependencies(artifact("a"), artifact("c"), artifact("a")))]: newName,
      [pom(dependencies(artifact("a<!-- -->c")))]: newName,
      [pom("<build><plugins><plugin><artifactId>c</artifactId></plugin></plugins></build>")]: newName,
      [pom("<repositories><repository><url>https://example.test</url></repository></repositories>")]: newSource,
    },
  ],
};

function screen(files, edits, allowed = []) {
  const base = snapshotOf(files);
  const changes = Object.entries(edits).map(([path, text]) => ({
    path,
    before: base.read(path),
    after: text.mode ? text : stateOf(text),
  }));
  return {
    codes: screenDependencies(changes, base, allowed).map(({ code }) => code),
    moves: changesDependencies(changes, base),
  };
}

describe.each(Object.entries(cases))("a patch to %s", (file, [before, bumped, refused]) => {
  it("may change a version", () => {
    expect(screen({ [file]: before }, { [file]: bumped })).toEqual({ codes: [], moves: true });
  });

  it.each(Object.entries(refused))("may not be %j", (text, code) => {
    expect(screen({ [file]: before }, { [file]: text }).codes).toEqual([code]);
  });

  it("reads the same with CRLF, a BOM and no last newline", () => {
    const windows = `\uFEFF${bumped.trimEnd().replaceAll("\n", "\r\n")}`;
    expect(screen({ [file]: bumped }, { [file]: windows })).toEqual({ codes: [], moves: false });
  });

  it("is read without a crash, however it is garbled", async () => {
    const texts = fc.constantFrom(before, bumped, ...Object.keys(refused));
    const garbled = fc
      .tuple(texts, fc.nat(120), fc.nat(9), fc.string())
      .map(([text, at, cut, noise]) => text.slice(0, at) + noise + text.slice(at + cut));
    const isRead = (text) => {
      const files = snapshotOf({ [file]: text });
      return [...declaredPackages(files), ...languageVersions(files)].every(
        ({ version }) => typeof version === "string",
      );
    };
    await fc.assert(fc.property(garbled, isRead), { seed: 6, numRuns: 60 });
  });
});

it("lets through what is allowed, and nothing else", () => {
  const edits = { "requirements.txt": "-i https://example.test\nC_d\n" };
  expect(screen({}, edits, ["c.d", "https://example.test"]).codes).toEqual([]);
  expect(screen({}, edits, ["c", "*"]).codes).toEqual([newSource, newName]);
});

it("follows an included file of any name", () => {
  expect(
    screen({ "requirements.txt": "-r lists/more\n", "lists/more": "a\n" }, { "lists/more": "a\nc\n" }).codes,
  ).toEqual([newName]);
});

it("refuses a manifest that it cannot read", () => {
  for (const state of [{ ...stateOf("other"), mode: "symlink" }, stateOf(Buffer.from("\uFEFFc\n", "utf16le"))])
    expect(screen({ "requirements.txt": "a\n" }, { "requirements.txt": state }).codes).toContain(newSource);
});

it("refuses a workspace package that takes the name of a dependency", () => {
  const base = { "package.json": json({ workspaces: ["packages/*"], dependencies: { a: "1" } }) };
  expect(screen(base, { "packages/x/package.json": json({ name: "a" }) }).codes).toEqual([newSource]);
  expect(screen(base, { "packages/x/package.json": json({ name: "x" }) }).codes).toEqual([]);
});

it("leaves alone a fixture's manifest, and a package that another of the project's files has", () => {
  const asks = json({ dependencies: { c: "1" } });
  expect(screen({}, { "test/fixtures/app/package.json": asks }).codes).toEqual([]);
  expect(screen({ "packages/x/package.json": asks }, { "package.json": asks }).codes).toEqual([]);
});
