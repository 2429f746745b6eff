import { goModulesOf, goToolchain } from "../../environment/go.ts";
import { SetupError } from "../../support/errors.ts";
import { isGuest } from "../builds/compiled.ts";
import type { Runner } from "../runner.ts";
import { isGoTest, moduleOf } from "./rules.ts";
import { GoSuite } from "./suite.ts";

export const goTestRunner: Runner = {
  name: "go",
  language: "go",
  declaresTests: (text) => /^func (Test|Fuzz|Example)\w*\(/m.test(text),
  detect(base, workshop) {
    const modules = goModulesOf(base);
    if (![...base.paths].some((path) => isGoTest(path) && moduleOf(path, modules))) return undefined;
    const go = goToolchain(base, workshop.installed("go")?.variables.GOMODCACHE);
    if (go) return new GoSuite(base, modules, go, workshop);
    if (isGuest(base)) return undefined;
    throw new SetupError(
      "runner_unavailable",
      "The project has Go tests, and no Go was found. Install it, and put it on PATH.",
    );
  },
};
