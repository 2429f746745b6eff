import { goModulesOf, goToolchain } from "../../environment/go.ts";
import { withoutToolchain } from "../builds/compiled.ts";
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
    const installed = workshop.installed("go");
    const go = workshop.image ? undefined : goToolchain(base, installed?.variables.GOMODCACHE);
    if (!go) return withoutToolchain("Go", "go test ./...", base, workshop);
    return new GoSuite(base, modules, { ...go, generated: installed?.generated }, workshop);
  },
};
