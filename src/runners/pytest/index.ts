import { SetupError } from "../../support/errors.ts";
import { isCode, languageOf } from "../../syntax/parse.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Runner, Suite } from "../runner.ts";
import type { Workshop } from "../workshop.ts";
import { missingPlugin } from "./plugins.ts";
import { looksLikeTests, pytestRules } from "./rules.ts";
import { PytestRuns } from "./runs.ts";
import { projectSettings } from "./settings.ts";

export const pytestRunner: Runner = {
  name: "pytest",
  language: "python",
  declaresTests: looksLikeTests,
  detect(base, workshop) {
    const modules = [...base.paths].filter((path) => path.endsWith(".py"));
    if (modules.length === 0) return undefined;
    const rules = pytestRules(base);
    if (projectSettings(base) || modules.some((path) => rules.holdsTests(path, () => base.text(path)))) {
      return pytestSuite(base, workshop, []);
    }
    // With no tests of any other kind, the examples in the docstrings are the tests.
    const documented = modules.filter((path) => /^[ \t]*>>> /m.test(base.text(path)));
    return documented.length > 0 ? pytestSuite(base, workshop, documented) : undefined;
  },
};

function pytestSuite(base: Snapshot, workshop: Workshop, doctestFiles: readonly string[]): Suite {
  const runs = new PytestRuns(base, workshop, doctestFiles);
  const python = workshop.python();
  return {
    name: "pytest",
    environment: python.description,
    toolchains: [python, workshop.node()],
    rules: pytestRules(base),
    // A doctest may lie in any document, and pytest's start-up has no file at all.
    owns: (path) => languageOf(path) === "python" || !isCode(path),
    warmUp: (forMany) => runs.warmUp(forMany),
    run: (files, request) => runs.run(files, request),
    vetBase({ results, executions }) {
      const startUp = results.find(({ id, outcome }) => id === "pytest" && outcome === "failed");
      if (startUp)
        refuseIfUnusable([startUp.message, ...executions.map(({ log }) => log)].join("\n"), python.executable);
    },
  };
}

/** Faults of the environment, which no patch to the source could fix. */
function refuseIfUnusable(output: string, python: string): void {
  if (output.includes("No module named 'pytest'")) {
    throw new SetupError(
      "runner_unavailable",
      `pytest is not installed for ${python}. Pass --install, name another Python with --python, or run \`${python} -m pip install pytest\`.`,
    );
  }
  const plugin = missingPlugin(output);
  if (plugin)
    throw new SetupError("missing_plugin", `The project's pytest settings need ${plugin}. Install it for ${python}.`);
}
