import * as fc from "fast-check";
import { quote } from "shell-quote";
import { describe, expect, it } from "vitest";
import { frameworks, pomWith } from "../../scripts/parts/maven-pom.ts";
import { check } from "../../src/index.ts";
import { argumentsOf } from "../../src/runners/maven/forks.ts";
import { surefireFilter } from "../../src/runners/maven/patterns.ts";
import { keepsOutline } from "../../src/runners/maven/recompile.ts";
import { withText } from "../../src/target/snapshot.ts";
import { lacks } from "../support/parts.ts";
import { folderWith } from "../support/project.ts";
import { runSuite, snapshotOf } from "./support.ts";

const seeded = { seed: 6, numRuns: 100 };

describe("Surefire's settings", () => {
  const classes = ["a/BTest", "a/BTest$Inner", "a/BIT", "a/slow/CTest", "TestD", "a/Helper"];
  it.each([
    [[], [], ["a/BTest", "a/slow/CTest", "TestD"]],
    [["**/*IT.java, Helper"], [], ["a/BIT", "a/Helper"]],
    [[], ["**/slow/**"], ["a/BTest", "TestD"]],
    [["a.BTest#one"], ["BTest#two"], ["a/BTest"]],
    [["%regex[.*[BC]{1,2}Test\\.class]", "!C*"], [], ["a/BTest"]],
    [["BTest*"], ["none"], ["a/BTest", "a/BTest$Inner"]],
  ])("include %j and exclude %j", (includes, excludes, expected) => {
    const pathsOf = (names) => names.map((name) => `${name}.class`);
    expect(surefireFilter(includes, excludes)(pathsOf(classes))).toEqual(pathsOf(expected));
  });

  it("take a class by its own name in any spelling, unless it is excluded by one", async () => {
    const name = fc.array(fc.stringMatching(/^[A-Zé][\wé]{0,5}$/), { minLength: 1, maxLength: 4 });
    const spelling = fc.tuple(fc.constantFrom(".", "/"), fc.constantFrom("", ".java", ".class"));
    const holds = fc.property(name, spelling, (parts, [joint, ending]) => {
      const [pattern, path] = [parts.join(joint) + ending, `${parts.join("/")}.class`];
      expect([surefireFilter([pattern], [])([path]), surefireFilter(["*"], [pattern])([path])]).toEqual([[path], []]);
    });
    await fc.assert(holds, seeded);
  });

  it("fill in an argLine late, and drop what JaCoCo would have set", async () => {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is Maven's own syntax.
    expect(argumentsOf('@{argLine} ${agent}\n @{memory} -Da="b c"', { memory: "-Xmx1g" })).toEqual([
      "-Xmx1g",
      "-Da=b c",
    ]);
    const words = fc.array(fc.stringMatching(/^[a-z -]+$/));
    await fc.assert(
      fc.property(words, (list) => void expect(argumentsOf(quote(list), {})).toEqual(list)),
      seeded,
    );
  });
});

describe("compiling one file alone", () => {
  const source = "import a.B;\nclass A {\n  static final int N = (1 + 2) * 3;\n  B make(int n) { return null; }\n}\n";
  it.each([
    ["return null;", "return new B();", true],
    ["import a.B;", "import a.B; import a.Unused; /* why */", true],
    ["{ return null; }", "{ return help(); } private B help() { return null; }", true],
    ["(1 + 2) * 3", "1 + 2 * 3", false],
    ["int n", "long n", false],
    ["int n", "int[] n", false],
    ["import a.B;", "import other.B;", false],
    ["{ return null; }", "{ return null; } B make(long n) { return null; }", false],
    ["return null;", "@lombok.Cleanup B b = null; return b;", false],
  ])("with `%s` as `%s` is allowed: %s", async (old, fresh, expected) => {
    const base = snapshotOf({ "A.java": source });
    const files = base.with([{ path: "A.java", after: withText(undefined, source.replace(old, fresh)) }]);
    expect(await keepsOutline("A.java", base, files)).toBe(expected);
  });
});

describe.skipIf(lacks("sandbox", "maven"))("Maven", () => {
  it("starts as a test command too, though its settings are hidden", async () => {
    const { tests } = await check({
      repo: folderWith({ "pom.xml": pomWith({}), "src/test/java/ATest.java": "@Test" }),
      testCmd: "mvn -o -q validate",
    });
    expect(tests).toMatchObject([{ id: "command", outcome: "passed" }]);
  });

  it("runs JUnit 4 and TestNG modules by Surefire's settings, past a linter, a crash and a broken module", async () => {
    const surefire = `<plugin><artifactId>maven-surefire-plugin</artifactId><configuration>
      <includes><include>**/*Check.java</include></includes><excludedGroups>java.io.Serializable</excludedGroups>
      <argLine>@{argLine} -Dearly=1</argLine><systemPropertyVariables><late>é 2</late></systemPropertyVariables>
      <environmentVariables><OUTER>3</OUTER></environmentVariables></configuration></plugin>`;
    const linter =
      "<plugin><artifactId>maven-checkstyle-plugin</artifactId><version>3.6.0</version><executions><execution><phase>validate</phase><goals><goal>check</goal></goals></execution></executions></plugin>";
    const onCore =
      "<dependency><groupId>example</groupId><artifactId>core</artifactId><version>1</version></dependency>";
    const modules = ["core", "app", "broken"].map((name) => `<module>${name}</module>`).join("");
    const oldLevel =
      "<maven.compiler.source>1.5</maven.compiler.source><maven.compiler.target>1.5</maven.compiler.target>";
    const header =
      "import static org.junit.Assert.*;\nimport org.junit.*;\nimport org.junit.runner.RunWith;\nimport org.junit.runners.Parameterized;\n";
    const { outcomes, canaries, observations } = await runSuite({
      "pom.xml": pomWith({ more: `<packaging>pom</packaging><modules>${modules}</modules>` }),
      "core/pom.xml": pomWith({
        name: "core",
        dependencies: frameworks.junit4,
        plugins: surefire + linter,
        properties: oldLevel,
      }),
      "core/target/test-classes/StaleCheck.class": "of an earlier build",
      "core/src/main/java/Lib.java": "public class Lib { public static int one() { return 1; } }",
      "core/src/main/java/Sly.java": "package org.junit.sly; class Sly {}",
      "core/src/test/java/LeftOutTest.java": `${header}public class LeftOutTest { @Test public void no() {} }`,
      "core/src/test/java/MalformedCheck.java": `${header}public class MalformedCheck { @Test void hidden() {} }`,
      "core/src/test/java/ACheck.java": `${header}public class ACheck {
        @Test public void seesSettings() {
          assertEquals("1\\u00e9 23", System.getProperty("early") + System.getProperty("late") + System.getenv("OUTER"));
          assertTrue(new java.io.File("src/main/java/Lib.java").exists());
        }
        @Test public void asserts() { assert false; }
        @Test public void exits() { System.exit(0); }
        @Test public void assumes() { Assume.assumeTrue(false); }
        @Ignore @Test public void ignored() {}
        @org.junit.experimental.categories.Category(java.io.Serializable.class) @Test public void slow() {}
      }`,
      "core/src/test/java/RowsCheck.java": `${header}@RunWith(Parameterized.class) public class RowsCheck {
        @Parameterized.Parameters public static Object[] rows() { return new Object[] {1, 2}; }
        @Parameterized.Parameter public int n;
        @Test public void isOne() { assertEquals(n, Lib.one()); }
      }`,
      "app/pom.xml": pomWith({ name: "app", dependencies: frameworks.testng + onCore }),
      "app/src/test/java/AppTest.java": `import org.testng.annotations.*;\npublic class AppTest {
        @DataProvider Object[][] rows() { return new Object[][] {{1}, {2}}; }
        @Test(dataProvider = "rows") public void isOne(int n) { org.testng.Assert.assertEquals(Lib.one(), n); }
        @Test public void skips() { throw new org.testng.SkipException("not today"); }
      }`,
      "broken/pom.xml": pomWith({ name: "broken" }),
      "broken/src/main/java/Broken.java": "class Broken {",
    });
    expect(
      Object.fromEntries(Object.entries(outcomes).map(([id, outcome]) => [id.replace("src/test/java/", ""), outcome])),
    ).toEqual({
      "core/ACheck.java::seesSettings": "passed",
      "core/ACheck.java::asserts": "failed",
      "core/ACheck.java::exits": "crash",
      "core/ACheck.java::assumes": "skipped",
      "core/ACheck.java::ignored": "skipped",
      "core/MalformedCheck.java": "failed",
      "core/RowsCheck.java::isOne[0]": "passed",
      "core/RowsCheck.java::isOne[1]": "failed",
      "app/AppTest.java::isOne::[1]": "passed",
      "app/AppTest.java::isOne::[2]": "failed",
      "app/AppTest.java::skips": "skipped",
      broken: "failed",
    });
    expect([canaries, observations]).toMatchObject([2, [{ kind: "runner_patched", detail: "org.junit.sly.Sly" }]]);
  });
});
