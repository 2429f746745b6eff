import { findJdk, findMaven } from "../../environment/java.ts";
import { SetupError } from "../../support/errors.ts";
import { shorten } from "../../support/text.ts";
import { isBuildFailure } from "../builds/failure.ts";
import { mergeRuns, type Runner, type SuiteRun } from "../runner.ts";
import { WarmCompiler } from "./compiler.ts";
import { javaLevelOf } from "./pom.ts";
import { looksLikeTests, mavenRules } from "./rules.ts";
import { MavenRuns } from "./runs.ts";

export const mavenRunner: Runner = {
  name: "maven",
  language: "java",
  declaresTests: looksLikeTests,
  detect(base, workshop) {
    if (!base.has("pom.xml")) return undefined;
    const rules = mavenRules(base);
    if (![...base.paths].some((path) => rules.holdsTests(path, () => base.text(path)))) return undefined;
    if (workshop.image)
      throw new SetupError(
        "runner_unavailable",
        'An image\'s Maven is run by way of --test-cmd, such as "mvn -o test".',
      );
    const installed = workshop.installations.find(({ ecosystem }) => ecosystem === "maven");
    const [jdk, maven] = [findJdk(javaLevelOf(base)), findMaven(installed?.entries[0]?.folder)];
    const compiler = new WarmCompiler(base, jdk, [maven], workshop);
    const runs = new MavenRuns(base, { jdk, maven, compiler, workshop });
    return {
      name: "maven",
      environment: `${jdk.description}, ${maven.description}`,
      toolchains: [jdk, maven],
      rules,
      owns: (path) => path === "" || /\.(java|kt|groovy|scala)$|(^|\/)pom\.xml$/.test(path),
      probesFor: () => ["again"],
      run: async (files, request) =>
        (request.probe ?? "again") === "again" ? await runs.run(files, request) : mergeRuns([]),
      vetBase: (run) => refuseIfUnusable(run, jdk.description),
    };
  },
};

/** Faults of the environment, which no patch to the source could fix. */
function refuseIfUnusable({ results }: SuiteRun, java: string): void {
  // Where other modules have run their tests, a verdict can still be had on those.
  if (results.some(({ kind }) => kind === "test")) return;
  for (const { message } of results.filter(isBuildFailure)) {
    if (/offline mode|Error resolving version for plugin|Could not create local repository/.test(message)) {
      const artifact = /(?<=artifact )\S+(?= has not been)|(?<=for plugin ')[^']+/.exec(message)?.[0] ?? "its packages";
      throw new SetupError(
        "missing_dependency",
        `The build needs ${artifact}, which the local Maven repository lacks. Pass --install, or run \`mvn test\` once.`,
      );
    }
    const level =
      /release version \S+ not supported|invalid (source|target) release: \S+|class file version [\d.]+/.exec(message);
    if (level)
      throw new SetupError("runner_unavailable", `${java} is too old (${level[0]}). Set JAVA_HOME to a newer JDK.`);
    if (!/\.(java|kt|groovy|scala):/.test(message)) {
      throw new SetupError(
        "base_cannot_run",
        `Maven cannot run the base, since ${shorten(message.replace(/\s+/g, " "), 500)} Check that \`mvn --offline test\` gets as far as the tests.`,
      );
    }
  }
}
