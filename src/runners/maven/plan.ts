import { z } from "zod";

/** What `shim/Survey.java` saw of a build. Plugins that a project builds itself run beside it, so it is checked. */

const text = z.string().optional();
const words = z.array(z.string()).default([]);
const table = z.record(z.string(), z.coerce.string()).default({});

const executionSchema = z.object({
  id: z.string(),
  folder: z.string(),
  properties: table,
  userProperties: table,
  sourceRoots: words,
  classPath: words,
  settings: z.object({
    ...{ test: text, includes: words, excludes: words, includesFile: text, excludesFile: text, suiteXmlFiles: words },
    ...{ groups: text, excludedGroups: text, properties: table, runOrder: text, forkMode: text, argLine: text },
    ...{ systemProperties: table, systemPropertyVariables: table, systemPropertiesFile: text },
    ...{ environmentVariables: table, workingDirectory: text, classesDirectory: text },
    ...{ additionalClasspathElements: words, classpathDependencyExcludes: words },
    testClassesDirectory: z.string(),
    enableAssertions: z.boolean().default(true),
    reuseForks: z.boolean().default(true),
  }),
});
/** One execution of Surefire, as Maven has configured it. */
export type TestExecution = z.output<typeof executionSchema>;

const compilationSchema = z.object({
  folder: z.string(),
  classPath: words,
  settings: z.object({
    ...{ source: text, target: text, release: text, encoding: text, debuglevel: text, compilerArgument: text },
    ...{ compilerArgs: words, compileSourceRoots: words },
    parameters: z.boolean().default(false),
    debug: z.boolean().default(true),
    outputDirectory: text,
  }),
});
export type MainCompilation = z.output<typeof compilationSchema>;

const planSchema = z.object({
  modules: z.array(z.object({ folder: z.string(), failure: text })),
  compilations: z.array(compilationSchema),
  executions: z.array(executionSchema),
});
export type Plan = z.output<typeof planSchema>;

/** With no sandbox, the build ran in a copy. All paths are put back under `folder`. */
export function parsePlan(json: string, folder: string): Plan | undefined {
  try {
    const { root } = z.object({ root: z.string().min(2) }).parse(JSON.parse(json));
    const moved = (_: string, value: unknown): unknown =>
      typeof value === "string" ? value.replaceAll(root, () => folder) : value;
    return planSchema.parse(JSON.parse(json, moved));
  } catch {
    return undefined;
  }
}
