import { randomInt } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { SetupError } from "../../support/errors.ts";
import { listFolder } from "../../support/places.ts";

export interface Framework {
  /** The shim's class for it. */
  readonly driver: "Platform" | "TestNg" | "JUnit4";
  /** What Surefire would add to the class path. */
  readonly jars: readonly string[];
  /** The annotation and the assertions that a canary is written with. */
  readonly dialect: { readonly test: string; readonly assertions: string } | undefined;
}

const jupiter = { test: "org.junit.jupiter.api.Test", assertions: "org.junit.jupiter.api.Assertions" };
const junit4 = { test: "org.junit.Test", assertions: "org.junit.Assert" };
const testng = { test: "org.testng.annotations.Test", assertions: "org.testng.Assert" };

/** In Surefire's order of preference. */
export function frameworkOn(classPath: readonly string[], repository: string): Framework | undefined {
  const versionOf = (artifact: string): string | undefined =>
    classPath.flatMap((jar) => new RegExp(`^${artifact}-(\\d.*)\\.jar$`).exec(basename(jar))?.[1] ?? [])[0];
  const platform = versionOf("junit-platform-commons");
  // A library may bring the platform's base along to a project that has no tests for it.
  if (!platform || !versionOf("junit-(?:jupiter-api|platform-engine)")) {
    if (versionOf("testng")) return { driver: "TestNg", jars: [], dialect: testng };
    return versionOf("junit(?:-dep)?")?.startsWith("4") ? { driver: "JUnit4", jars: [], dialect: junit4 } : undefined;
  }
  const api = versionOf("junit-jupiter-api");
  const late = [
    ["platform", "junit-platform-launcher", platform],
    ["platform", "junit-platform-engine", platform],
    ...(api ? [["jupiter", "junit-jupiter-engine", api] as const] : []),
  ] as const;
  return {
    driver: "Platform",
    jars: late
      .filter(([, artifact]) => !versionOf(artifact))
      .map(([group, artifact, version]) => jarIn(join(repository, "org/junit", group, artifact), version)),
    dialect: api ? jupiter : versionOf("junit-vintage-engine") ? junit4 : undefined,
  };
}

/** Surefire 2 brings a launcher of its own age, so a repository that it filled has only an older one. */
function jarIn(folder: string, wanted: string): string {
  const order = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });
  const older = listFolder(folder)
    .map(({ name }) => name)
    .filter((version) => order(version, wanted) <= 0);
  const jars = older.sort(order).map((version) => join(folder, version, `${basename(folder)}-${version}.jar`));
  const jar = jars.findLast(existsSync);
  if (jar) return jar;
  throw new SetupError(
    "missing_dependency",
    `The tests need ${basename(folder)} ${wanted}, which the local Maven repository lacks. Pass --install, or run \`mvn test\` once.`,
  );
}

/** A test class that fails, unless an assertion has stopped throwing or a failure is reported as a pass. */
export function canaryFor({ test, assertions }: NonNullable<Framework["dialect"]>): { name: string; source: string } {
  const word = (): string => ["Value", "Result", "Parser", "Format", "Reader", "Range", "Basic"][randomInt(7)] ?? "";
  const name = `${word()}${word()}${randomInt(100, 1000)}Test`;
  const a = randomInt(2, 900);
  const b = a + randomInt(1, 900);
  const claims = [
    `assertTrue(${a} == ${b})`,
    `assertFalse(${a} != ${b})`,
    `assertEquals(${a}L, ${b}L)`,
    `assertEquals((Object) "${a}", (Object) "${b}")`,
    `assertNull("${a}")`,
    "assertNotNull(null)",
  ];
  const tries = claims.map((claim) => `try { ${assertions}.${claim}; return; } catch (AssertionError expected) {}`);
  const body = `${tries.join("\n")}\n${assertions}.assertEquals(${a}, ${b});`;
  return { name, source: `public class ${name} { @${test} public void test${word()}() {\n${body}\n} }` };
}
