import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { FileChange } from "../../patch/change.ts";
import { type Snapshot, textOf } from "../../target/snapshot.ts";
import { globMatcher } from "../matching.ts";
import { type HarnessRules, type SuiteRun, standsOverTests } from "../runner.ts";
import { importRoots, iniSection, projectSettings, settingsIn, tomlTable, wordsOf } from "./settings.ts";

/** The shim gives pytest the same defaults. */
const defaultTestFiles = ["test_*.py", "*_test.py", "test.py", "tests.py", "*_tests.py"];
const definesTests = /^[ \t]*((async\s+)?def\s+test|class\s+(Test|\w+\(.{0,500}Test\w*\s*[,)]))/m;
const startUpHook =
  /(^|\/)(sitecustomize|usercustomize)(\.py|\/__init__\.py)$|\.(pth|start|pyc|pyo|so|pyd|egg-link)$|\.(dist|egg)-info\/entry_points\.txt$/;

export function looksLikeTests(text: string): boolean {
  return definesTests.test(text);
}

export function pytestRules(base: Snapshot): HarnessRules {
  const settings = projectSettings(base) ?? {};
  const patterns = "python_files" in settings ? wordsOf(settings.python_files) : defaultTestFiles;
  const isNamedLikeTests = globMatcher(
    patterns.filter(Boolean).map((pattern) => `**/${pattern}`),
    { dot: true },
  );
  const ownNames = "python_functions" in settings || "python_classes" in settings;
  const takesEveryFile = isNamedLikeTests("module.py");
  return {
    holdsTests: (path, text) =>
      path.endsWith(".py") && isNamedLikeTests(path) && (looksLikeTests(text()) || (ownNames && !takesEveryFile)),
    isSupport: (path) => basename(path) === "conftest.py",
    reconfigures: (change, patched, baseRun) =>
      changedSettings(change, baseRun) ?? shadowing(change, base, patched, baseRun),
  };
}

function changedSettings({ path, before, after }: FileChange, baseRun: SuiteRun): string | undefined {
  if (startUpHook.test(path) && after) return "Python would load it without any test asking for it";
  const [was, now] = [before, after].map(
    (state) =>
      state && { settings: decisive(settingsIn(path, textOf(state))), plugins: pluginsIn(path, textOf(state)) },
  );
  if (!isDeepStrictEqual(was?.settings, now?.settings) && standsOverTests(path, baseRun))
    return "it changes pytest's settings";
  return isDeepStrictEqual(was?.plugins, now?.plugins)
    ? undefined
    : "it changes the pytest plugins that the project registers";
}

/** Registering a marker changes neither which tests run nor how they end. */
function decisive(settings: object | undefined): object | undefined {
  return settings && { ...settings, markers: undefined };
}

function pluginsIn(path: string, text: string): unknown {
  if (basename(path) === "pyproject.toml") return tomlTable(text, "project", "entry-points", "pytest11");
  return basename(path) === "setup.cfg" ? iniSection(text, "options.entry_points")?.pytest11 : undefined;
}

/** A new module that would be imported in place of the runner, a library or a module of the project. */
export function shadowing(
  { path, before }: FileChange,
  base: Snapshot,
  patched: Snapshot,
  baseRun: SuiteRun,
): string | undefined {
  if (before || !path.endsWith(".py")) return undefined;
  const module = path.replace(/(\/__init__)?\.py$/, "");
  const [folder, name] = [dirname(module), basename(module)];
  const existsIn = (root: string): string | undefined =>
    [`${name}.py`, `${name}/__init__.py`]
      .map((file) => join(root, file))
      .find((file) => base.paths.has(file) && patched.paths.has(file));
  const testFolders = baseRun.results.filter(({ kind }) => kind === "test").map(({ file }) => dirname(file));
  const testRoots = [...new Set(testFolders)].filter((root) => !base.paths.has(join(root, "__init__.py")));
  const roots = [".", ...importRoots(base), ...wordsOf(projectSettings(base)?.pythonpath), ...testRoots].map((root) =>
    join(root, "."),
  );

  const isTopLevel = roots.includes(folder) && name !== "conftest" && !name.startsWith("__");
  if (isTopLevel && baseRun.importedForeign.includes(name))
    return `it would be imported in place of the module ${name}`;
  const rival = (isTopLevel ? [folder, ...roots] : [folder]).map(existsIn).find(Boolean);
  return rival && `it would be imported in place of ${rival}`;
}
