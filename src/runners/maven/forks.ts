import { basename, join, relative, resolve } from "node:path";
import { once } from "../../support/collections.ts";
import { isWithin } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Build } from "./build.ts";
import { surefireFilter } from "./patterns.ts";
import type { TestExecution } from "./plan.ts";

/** The JVM that Surefire would start for one execution, from its settings. */
export interface Fork {
  readonly pom: string;
  readonly cwd: string;
  readonly flags: readonly string[];
  readonly classPath: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly properties: Readonly<Record<string, string>>;
  /** In the order in which they run. */
  readonly classes: readonly string[];
  /** The source file of each top-level class of the module. */
  readonly files: Readonly<Record<string, string>>;
}

/** These were written for Java 8, and fail on Java 16 and later unless the JDK's own classes are open to them. */
const reachesIntoJdk = /^(mockito-(all|core)-1\.|cglib-|powermock-|easymock-[23]\.|guice-[34]\.)/;
const openings = [
  "-XX:+IgnoreUnrecognizedVMOptions",
  ...["lang", "util", "io"].map((name) => `--add-opens=java.base/java.${name}=ALL-UNNAMED`),
];

/** `forced`: files to run even where Surefire's settings leave them out. */
export function forkOf(
  execution: TestExecution,
  built: Snapshot,
  { products }: Build,
  { folder, forced }: { folder: string; forced: readonly string[] },
): Fork {
  const { settings } = execution;
  const local = (path: string): string => relative(folder, resolve(execution.folder, path));
  const linesOf = (path: string | undefined): string[] =>
    path
      ? built
          .text(local(path))
          .split(/\r?\n/)
          .filter((line) => /^\s*[^#\s]/.test(line))
      : [];
  const classesIn = (output: string | undefined): string[] => {
    const top = `${local(output ?? "target/classes")}/`;
    return [...products.keys()]
      .filter((path) => path.startsWith(top) && path.endsWith(".class"))
      .map((path) => path.slice(top.length));
  };

  const compiled = classesIn(settings.testClassesDirectory).sort();
  const roots = [...execution.sourceRoots, "src/main/java"].map(local);
  const files = sourcesOf([...classesIn(settings.classesDirectory), ...compiled], roots, built, local("."));
  const pick = settings.test
    ? surefireFilter([settings.test], [])
    : surefireFilter(
        [...settings.includes, ...linesOf(settings.includesFile)],
        [...settings.excludes, ...linesOf(settings.excludesFile)],
      );
  const taken = new Set(pick(compiled));
  const classes = compiled.filter((path) => taken.has(path) || forced.includes(files[nameOf(path)] ?? "")).map(nameOf);
  const fromFile = linesOf(settings.systemPropertiesFile).map(
    (line) => /^\s*([^=:\s]+)\s*[=:]?\s*(.*)/.exec(line)?.slice(1) ?? [],
  );
  const own = Object.entries(execution.userProperties).filter(([name]) => !/^(patchwarden|maven\.ext)\./.test(name));
  return {
    pom: local("pom.xml"),
    cwd: local(settings.workingDirectory ?? "."),
    flags: [
      ...(settings.enableAssertions ? ["-ea"] : []),
      ...(execution.classPath.some((jar) => reachesIntoJdk.test(basename(jar))) ? openings : []),
      ...argumentsOf(settings.argLine ?? "", execution.properties),
    ],
    classPath: classPathOf(execution),
    env: settings.environmentVariables,
    properties: {
      ...{ basedir: execution.folder, ...settings.systemProperties, ...Object.fromEntries(fromFile) },
      ...{ ...settings.systemPropertyVariables, ...Object.fromEntries(own) },
    },
    classes: settings.runOrder === "reversealphabetical" ? classes.toReversed() : classes,
    files,
  };
}

function nameOf(classFile: string): string {
  return classFile.replace(/\.class$/, "").replaceAll("/", ".");
}

/** By package, or else by name alone, since a file need not lie in its package's folder. */
function sourcesOf(classFiles: string[], roots: string[], built: Snapshot, module: string): Record<string, string> {
  const byName = once(() =>
    Map.groupBy(
      [...built.paths].filter(
        (path) => /\.(java|kt|groovy|scala)$/.test(path) && (module === "" || isWithin(path, module)),
      ),
      (path) => basename(path).replace(/\.\w+$/, ""),
    ),
  );
  const entries = classFiles
    .filter((path) => !path.includes("$"))
    .flatMap((path) => {
      const inPackage = roots.map((root) => join(root, path.replace(/class$/, "java"))).find((file) => built.has(file));
      const [only, another] = inPackage ? [inPackage] : (byName().get(basename(path, ".class")) ?? []);
      return only && !another ? [[nameOf(path), only]] : [];
    });
  return Object.fromEntries(entries);
}

/** `@{name}` is filled in late. One that only a plugin that was left out would have set, as JaCoCo does, is dropped. */
export function argumentsOf(argLine: string, properties: Readonly<Record<string, string>>): string[] {
  const filled = argLine
    .replace(/@\{([^{}]*)\}/g, (_, name: string) => properties[name] ?? "")
    .replace(/\$\{[^{}]*\}/g, "");
  const words = filled.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

function classPathOf({ classPath, folder, settings }: TestExecution): string[] {
  const excluded = settings.classpathDependencyExcludes.map((name) => {
    const [group = "", artifact = ""] = name.trim().split(":");
    return `/${group.replaceAll(".", "/")}/${artifact}/`;
  });
  // Maven lists the tests' classes and then the project's, ahead of the dependencies.
  const [, usual = "", ...dependencies] = classPath;
  return [
    ...[settings.testClassesDirectory, settings.classesDirectory ?? usual],
    ...dependencies.filter((jar) => !excluded.some((part) => jar.includes(part))),
    ...settings.additionalClasspathElements.map((path) => resolve(folder, path.trim())),
  ];
}
