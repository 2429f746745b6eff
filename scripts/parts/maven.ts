import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/support/digest.ts";
import { cache, ensureProgram, succeeds } from "../setup.ts";

const plugins = { resources: "3.3.1", compiler: "3.13.0", surefire: "3.5.2" };
const libraries = [
  "org.junit.jupiter:junit-jupiter:5.11.4",
  "org.junit.platform:junit-platform-launcher:1.11.4",
  "junit:junit:4.13.2",
  "org.testng:testng:7.5.1",
];

/** Fills a local repository under the cache with what the tests' projects use, and points `MAVEN_OPTS` at it. */
export async function ensureMaven(): Promise<string | undefined> {
  if (!(await ensureProgram("javac", "default-jdk-headless")) || !(await ensureProgram("mvn", "maven")))
    return undefined;
  const pinned = Object.entries(plugins).map(
    ([name, version]) => `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`,
  );
  const dependencies = libraries.map((library) =>
    library.replace(
      /(.+):(.+):(.+)/,
      "<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version></dependency>",
    ),
  );
  const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<dependencies>${dependencies.join("")}</dependencies><build><plugins>${pinned.join("")}</plugins></build></project>`;
  const [folder, repository] = [join(cache, "maven"), join(cache, "maven", "repository")];
  const done = join(folder, sha256(pom));
  process.env.MAVEN_OPTS = `${process.env.MAVEN_OPTS ?? ""} -Dmaven.repo.local=${repository}`.trim();
  if (existsSync(done)) return repository;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "pom.xml"), pom);
  if (!succeeds("mvn", ["--batch-mode", "--quiet", "test"], { cwd: folder, loud: true })) return undefined;
  writeFileSync(done, "");
  return repository;
}
