import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../../support/errors.ts";
import { importsPackage } from "../javascript/files.ts";
import type { Framework } from "../javascript/framework.ts";
import { planFor } from "../javascript/invocations.ts";
import { buildsFor } from "../javascript/products.ts";
import { shellLine } from "../javascript/scripts.ts";
import { frameworkRules } from "../javascript/settings.ts";
import { isAsideFrom } from "../javascript/suite.ts";
import type { Runner } from "../runner.ts";
import { commandSuite } from "../script/command.ts";

/** A runner with no shim, whose TAP is read from its output. `asksForTap` has its major version. */
function runnerByTap(
  own: Pick<Framework, "name" | "dropped" | "settingsFiles">,
  asksForTap: (major: number) => string[],
): Runner {
  const { name } = own;
  const declaresTests = (text: string): boolean => importsPackage(text, name);
  const framework = { ...own, packages: [name], manifestKeys: [name], declaresTests, isolatesFiles: () => true };
  return {
    name,
    language: "javascript",
    detect(base, workshop) {
      const plan = planFor(framework, base);
      const [invocation] = plan?.invocations ?? [];
      if (!plan || !invocation || isAsideFrom(base, workshop, invocation.cwd, name)) return undefined;
      const manifest = workshop.hostPathOf(join("node_modules", name, "package.json"));
      const [, major] = /"version":\s*"(\d+)/.exec(ifPresent(() => readFileSync(manifest, "utf8")) ?? "") ?? [];
      const start = [name, ...asksForTap(Number(major))].map((text) => ({ text, isGlob: false }));
      // In CI, neither writes a snapshot that is missing.
      const commands = [
        ...buildsFor(plan, base, workshop.target).commands.map((build) => `${shellLine(build)} >&2 && `),
        plan.invocations
          .map((one) =>
            shellLine({ ...one, env: { ...one.env, CI: "1" }, script: "test", words: [...start, ...one.args] }),
          )
          .join("; "),
      ];
      const known = { rules: frameworkRules(framework, plan, base), toolchains: [workshop.node()] };
      const suite = commandSuite({ command: commands.join(""), known }, base, workshop);
      return { ...suite, name, script: undefined, environment: workshop.node().description, rules: known.rules };
    },
  };
}

export const tapRunner: Runner = runnerByTap(
  {
    name: "tap",
    dropped: {
      flags: /^(-[bwc]|--(no-)?(bail|watch|color|100|(check-)?coverage|cov))$/,
      withValue: /^(-R.*|--(reporter|coverage-report))$/,
    },
    settingsFiles: /^\.taprc$/,
  },
  (major) => [
    "--reporter=tap",
    ...(major >= 18
      ? ["--disable-coverage", "--allow-empty-coverage"]
      : ["--no-coverage", ...(major >= 15 ? ["--no-check-coverage"] : [])]),
  ],
);

export const avaRunner: Runner = runnerByTap(
  {
    name: "ava",
    dropped: { flags: /^(-[tuvw]|--(tap|verbose|watch|fail-fast|update-snapshots))$/, withValue: /^$/ },
    settingsFiles: /^ava\.config\.\w+$/,
  },
  () => ["--tap"],
);
