import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { ifPresent, SetupError } from "../support/errors.ts";
import { findProgram, holdsHome, isFile, listFolder, realPath } from "../support/places.ts";
import type { Toolchain } from "./environment.ts";

export interface Jdk extends Toolchain {
  /** 8, 17, 21 and so on. */
  readonly major: number;
}

export interface Maven extends Toolchain {
  readonly home: string;
  /** The local repository. */
  readonly repository: string;
}

/** For a local repository that is only read. */
export const borrowedRepository: readonly string[] = [
  // Without the user's mirrors in its settings, Maven would disown all that came from them.
  ...["enhancedLocalRepository", "lrm.enhanced"].map((prefix) => `-Daether.${prefix}.trackingFilename=untracked`),
  // Maven 3.10 would put lock files there.
  ...["factory=rwlock-local", "nameMapper=gav"].map((setting) => `-Daether.syncContext.named.${setting}`),
];

/** That of `JAVA_HOME`, else of `PATH`. Where that is older than `wanted`, the oldest installed one that will do. */
export function findJdk(wanted: number): Jdk {
  const { JAVA_HOME: named = "" } = process.env;
  const compiler = findProgram("javac");
  const usual = jdkAt(isAbsolute(named) ? named : compiler && dirname(dirname(realPath(compiler))));
  if (usual && usual.major >= wanted) return usual;
  const [fitting] = ["/usr/lib/jvm", join(homedir(), ".sdkman/candidates/java"), join(homedir(), ".jdks")]
    .flatMap((folder) => listFolder(folder).flatMap(({ name }) => jdkAt(join(folder, name)) ?? []))
    .filter(({ major }) => major >= wanted)
    .sort((a, b) => a.major - b.major);
  const jdk = fitting ?? usual;
  if (!jdk) throw new SetupError("runner_unavailable", "No JDK was found. Install one, or set JAVA_HOME.");
  return jdk;
}

function jdkAt(folder: string | undefined): Jdk | undefined {
  if (!folder || !isFile(join(folder, "bin/javac")) || holdsHome(folder)) return undefined;
  const home = realPath(folder);
  // Some builds of Java 8 have no such file.
  const version = /^JAVA_VERSION="(.+)"/m.exec(textAt(join(home, "release")))?.[1] ?? "1.8";
  return {
    major: Number.parseInt(version.replace(/^1\./, ""), 10),
    executable: join(home, "bin/java"),
    description: `Java ${version}`,
    binFolders: [join(home, "bin")],
    readable: [home],
    concealed: [],
    variables: { JAVA_HOME: home },
  };
}

/** The Maven on `PATH`, with none of its settings: they may hold passwords. */
export function findMaven(repository: string = usersRepository()): Maven {
  const program = findProgram("mvn");
  const top = program && dirname(dirname(realPath(program)));
  const home = top && [top, join(top, "libexec")].find((folder) => existsSync(join(folder, "boot")));
  if (!home) {
    throw new SetupError(
      "runner_unavailable",
      "No Maven was found. Put the bin folder of one on PATH; the project's mvnw is not used, since it downloads a program.",
    );
  }
  // Debian keeps some of these under /etc.
  const parts = ["bin", "boot", "lib", "bin/m2.conf", "conf/logging"].map((part) => join(home, part));
  const version = listFolder(join(home, "lib")).flatMap(({ name }) => /^maven-core-(.+)\.jar$/.exec(name)?.[1] ?? []);
  return {
    home,
    repository,
    executable: join(home, "bin/mvn"),
    description: `Maven ${version[0] ?? ""}`.trim(),
    binFolders: [join(home, "bin")],
    readable: [...parts.map(realPath), ...(holdsHome(repository) ? [] : [repository])],
    concealed: [realPath(join(home, "conf/settings.xml"))],
    variables: { MAVEN_OPTS: [`-Dmaven.repo.local=${repository}`, ...borrowedRepository].join(" ") },
  };
}

export function usersSettings(): string {
  return join(homedir(), ".m2", "settings.xml");
}

function usersRepository(): string {
  const settings = textAt(usersSettings()).replace(/<!--[\s\S]*?-->/g, "");
  const named =
    /-Dmaven\.repo\.local=(\S+)/.exec(process.env.MAVEN_OPTS ?? "")?.[1] ??
    /<localRepository>\s*([^<]*?)\s*</.exec(settings)?.[1]?.replace(/^\$\{(user\.home|env\.HOME)\}/, homedir);
  return named && isAbsolute(named) ? named : join(homedir(), ".m2", "repository");
}

function textAt(path: string): string {
  return ifPresent(() => readFileSync(path, "utf8")) ?? "";
}
