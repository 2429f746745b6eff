import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/support/digest.ts";
import { cache, ensureProgram, succeeds } from "../setup.ts";
import { frameworks, pomWith } from "./maven-pom.ts";

/** Fills a local repository under the cache with what the tests' projects use, and points `MAVEN_OPTS` at it. */
export async function ensureMaven(): Promise<string | undefined> {
  if (!(await ensureProgram("javac", "default-jdk-headless")) || !(await ensureProgram("mvn", "maven")))
    return undefined;
  const pom = pomWith({ dependencies: Object.values(frameworks).join("") });
  const [folder, repository] = [join(cache, "maven"), join(cache, "maven", "repository")];
  const done = join(folder, sha256(pom));
  process.env.MAVEN_OPTS = `${process.env.MAVEN_OPTS ?? ""} -Dmaven.repo.local=${repository}`.trim();
  if (existsSync(done)) return repository;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "pom.xml"), pom);
  if (!(await succeeds("mvn", ["--batch-mode", "--quiet", "test"], { cwd: folder, loud: true }))) return undefined;
  writeFileSync(done, "");
  return repository;
}
