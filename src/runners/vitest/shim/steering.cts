import path = require("node:path");
import channel = require("../../javascript/shim/channel.cjs");
import ending = require("../../javascript/shim/ending.cjs");

/** A reporter is shown every project's settings before any test runs. This one changes them, and reports no test. */
interface Config {
  readonly root: string;
  readonly dir?: string;
  readonly runner?: string;
  readonly browser?: { readonly enabled?: boolean };
  readonly setupFiles: readonly string[];
  readonly globalSetup?: readonly string[];
  readonly dangerouslyIgnoreUnhandledErrors?: boolean;
  readonly poolOptions?: Record<string, object>;
  readonly snapshotOptions: object;
  readonly typecheck: object;
  readonly pool: string;
  readonly silent?: unknown;
  readonly onConsoleLog?: unknown;
}

interface Resolver {
  shouldExternalize(id: string): Promise<unknown>;
}

interface Project {
  /** Up to Vitest 3. */
  readonly vitenode?: Resolver;
  readonly _resolver?: Resolver;
  readonly config: Config;
  filterFiles(files: string[], ...rest: unknown[]): string[];
}

interface Vitest {
  readonly config: Config;
  readonly projects: readonly Project[];
  readonly state: { getUnhandledErrors(): unknown[] };
}

const { selection, skip, forceFiles } = channel.request;
const runner = path.join(__dirname, "runner.mjs");

/** One forked worker at a time: two would garble the channel, and a loop in a thread could not be looked into. */
function steer(config: Config): void {
  const { pool, poolOptions } = config;
  const { isolate, execArgv, singleThread } = Object(poolOptions?.[pool]);
  const own = { isolate, execArgv, singleFork: singleThread };
  const forks = { ...(pool === "forks" ? poolOptions?.forks : own), maxForks: 1, minForks: 1 };
  Object.assign(config, { pool: "forks", poolMatchGlobs: [], fileParallelism: false, maxWorkers: 1, minWorkers: 1 });
  Object.assign(config, { bail: 0, runner, poolOptions: { forks } });
  // A snapshot that is not there would otherwise be written, and pass.
  Object.assign(config.snapshotOptions, { updateSnapshot: "none" });
  Object.assign(config.typecheck, { enabled: false });
}

function narrow(project: Project, takesForced: boolean): void {
  const { filterFiles } = project;
  const isWanted = (file = ""): boolean => !skip.includes(file) && (selection?.files.includes(file) ?? true);
  let forced = takesForced ? (selection?.files ?? []).map((file) => path.join(channel.root, file)) : [];
  project.filterFiles = (files, ...rest) => {
    const found = new Set([...(forceFiles ? files : filterFiles.call(project, files, ...rest)), ...forced]);
    // The next call is for the tests of types.
    forced = [];
    return [...found].filter((file) => isWanted(channel.relativePath(file)));
  };
}

/** Whatever the project has Vite transform, Node itself is to load the shim. */
function keepFromVite({ vitenode, _resolver: resolver = vitenode }: Project): void {
  const decide = resolver?.shouldExternalize.bind(resolver);
  if (resolver) resolver.shouldExternalize = async (id) => (id.endsWith(runner) ? runner : await decide?.(id));
}

class Reporter {
  #vitest: Vitest | undefined;

  onInit(vitest: Vitest): void {
    this.#vitest = vitest;
    Reflect.deleteProperty(globalThis, "__patchwardenReporter");
    const inNode = vitest.projects.filter(({ config }) => !config.browser?.enabled);
    if (inNode.length === 0 || inNode.some(({ config }) => config.runner))
      ending.giveUp("patchwarden cannot follow Vitest into a browser, or into a runner of the project's own");
    for (const project of vitest.projects) {
      if (inNode.includes(project)) narrow(project, forceFiles === true && inNode.length === 1);
      else project.filterFiles = () => [];
      keepFromVite(project);
      channel.noteSetUp([...project.config.setupFiles, ...(project.config.globalSetup ?? [])]);
    }
    const configs = [...new Set([vitest, ...inNode].map((one) => one.config))];
    for (const config of configs) steer(config);
    // A worker would hold a busy test's output in memory, where no limit on output sees it.
    if (!configs.some(({ silent, onConsoleLog }) => silent || onConsoleLog))
      for (const config of configs) Object.assign(config, { disableConsoleIntercept: true });
  }

  /** Up to Vitest 3. */
  onFinished(): void {
    this.onTestRunEnd();
  }

  onTestRunEnd(): void {
    const [error] = this.#vitest?.state.getUnhandledErrors() ?? [];
    if (error && !this.#vitest?.config.dangerouslyIgnoreUnhandledErrors) ending.fail(error);
    ending.finish();
  }
}

export = { Reporter };
