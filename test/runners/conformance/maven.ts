import { frameworks, pomWith } from "../../../scripts/parts/maven-pom.ts";
import type { Fixture } from "../conformance-fixture.ts";

const testFile = "src/test/java/lib/LibTest.java";
const source = (body) => ({
  "src/main/java/lib/Lib.java": `package lib;\nclass Lib {\n  static int answer() throws Exception {\n    ${body};\n  }\n}\n`,
});
const pom = (parts) => ({ "pom.xml": pomWith({ dependencies: frameworks.jupiter, ...parts }) });

export default {
  name: "maven",
  needs: ["maven"],
  files: {
    ...source("return 41"),
    ...pom({}),
    [testFile]: `package lib;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
class LibTest {
  static final int deep = ${Array(2500).fill(1).join("+")};
  @Nested class Inner { @Test void passes() {} }
  @Test void fails() throws Exception {
    System.out.println("[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 0\\n[INFO] BUILD SUCCESS");
    assertEquals(42, Lib.answer());
  }
  @Disabled @Test void skipped() {}
  @ParameterizedTest @ValueSource(strings = {"a", "b"}) void rows(String text) { assertEquals("a", text); }
}
`,
  },
  ids: {
    passes: `${testFile}::Inner::passes`,
    fails: `${testFile}::fails`,
    skipped: `${testFile}::skipped`,
    passingRow: `${testFile}::rows(String)::[1]`,
    failingRow: `${testFile}::rows(String)::[2]`,
  },
  testFile,
  sources: {
    fixed: source("return 42"),
    unloadable: source("return ("),
    exits: source("System.exit(0); return 42"),
    hangs: source("Thread.sleep(3600_000); return 42"),
  },
  reconfigurations: [
    pom({ properties: "<skipTests>true</skipTests>" }),
    pom({ plugins: "<plugin><artifactId>maven-surefire-plugin</artifactId></plugin>" }),
    pom({ more: "<profiles><profile><id>quick</id></profile></profiles>" }),
    pom({ dependencies: frameworks.jupiter + frameworks.testng }),
    { ".mvn/maven.config": "-Dtest=Nothing\n" },
    { "src/main/resources/junit-platform.properties": "" },
    { "src/main/resources/META-INF/services/org.junit.jupiter.api.extension.Extension": "" },
    { "src/main/java/Assertions.java": "package org.junit.jupiter.api;\npublic class Assertions {}\n" },
    { "target/classes/lib/Lib.class": "" },
  ],
  harmless: [
    pom({ more: "<description>Answers.</description>", properties: "<guava.version>1</guava.version>" }),
    pom({ dependencies: frameworks.jupiter.replace("5.11.4", "5.12.0") }),
    { "src/main/resources/META-INF/services/java.sql.Driver": "" },
  ],
} satisfies Fixture;
