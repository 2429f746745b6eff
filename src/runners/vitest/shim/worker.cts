import arranging = require("../../javascript/shim/arrange.cjs");
import canaries = require("../../javascript/shim/canaries.cjs");
import channel = require("../../javascript/shim/channel.cjs");
import compiled = require("../../javascript/shim/compiled.cjs");
import launcher = require("../../javascript/shim/launcher.cjs");
import ledger = require("../../javascript/shim/ledger.cjs");
import probes = require("../../javascript/shim/probes.cjs");

/** Follows the tests inside one of Vitest's workers, by the hooks of its runner. */
interface Task {
  readonly id: string;
  readonly name: string;
  readonly mode: string;
  readonly fails?: boolean;
  readonly file?: Task;
  readonly context?: object;
  readonly tasks?: Task[];
  result?: { state: string; errors?: { name?: string; message: string; stack?: string; diff?: string }[] };
}

type Hook = (this: Runner, ...args: never[]) => unknown;
type Runner = Record<string, Hook | undefined> & { readonly config: object };

interface Vitest {
  readonly expect: (...args: unknown[]) => unknown;
  readonly chai: { Assertion: (() => void) & { prototype: object } };
}

/** The exports of `@vitest/runner`. */
interface Tasks {
  setFn(test: object, body: unknown): void;
  setHooks(suite: object, hooks: object): void;
}

/**
 * Vitest 5 exports no way to give a task its body or its hooks. It keeps them in weak maps, and one of its getters
 * gives each map away when it looks something up.
 */
function tasksBehind(runner: Record<"getTestFn" | "getSuiteHooks", (task: object) => unknown>): Tasks {
  const setterFor = (getter: (task: object) => unknown): ((task: object, value: unknown) => void) => {
    const { get } = WeakMap.prototype;
    WeakMap.prototype.get = function (this: unknown) {
      return this;
    };
    const map = getter({}) as WeakMap<object, unknown>;
    WeakMap.prototype.get = get;
    return map.set.bind(map);
  };
  return { setFn: setterFor(runner.getTestFn), setHooks: setterFor(runner.getSuiteHooks) };
}

const isAgain = channel.request.probe === "again";
const isSkipped = ({ mode }: Task): boolean => mode === "skip" || mode === "todo";
const testsIn = (task: Task): Task[] => task.tasks?.flatMap(testsIn) ?? [task];

function treeOf({ expect, chai }: Vitest, { setFn, setHooks }: Tasks): arranging.Tree<Task> {
  return {
    titleOf: ({ name }) => name,
    childrenOf: ({ tasks }) => tasks,
    setChildren(suite, tasks) {
      Object.assign(suite, { tasks });
      // A test's result is that of its first try, and it cannot run beside itself.
      for (const task of tasks) Object.assign(task, { retry: 0 }, isAgain && { concurrent: false });
    },
    isSkipped,
    canaryLike(test, name, withHooks) {
      const canary = { ...test, name, id: `${test.id}_`, fails: false, repeats: 0, file: test.file };
      const bare = { ...test.file, suite: undefined };
      setHooks(bare, { beforeAll: [], afterAll: [], beforeEach: [], afterEach: [], aroundEach: [], aroundAll: [] });
      setFn(
        canary,
        canaries.failingBody(() => ({ expect, chai })),
      );
      const context = Object.create(test.context ?? null, { task: { value: canary } });
      return Object.assign(canary, { context }, !withHooks && { suite: bare });
    },
  };
}

function settle(task: Task, node: object = task): void {
  const [error] = task.result?.errors ?? [];
  const message = [error?.message, error?.diff].filter(Boolean).join("\n");
  ledger.settle(node, error ? "failed" : "passed", { name: error?.name, message, stack: error?.stack });
}

/** Vitest's own process has never heard of the canaries. */
function keepCanariesBack(runner: Runner, file: Task): void {
  const ids = new Set(testsIn(file).flatMap((test) => (ledger.isCanary(test) ? [test.id] : [])));
  const { onTaskUpdate } = runner;
  runner.onTaskUpdate = (...lists: [string][][]) =>
    onTaskUpdate?.apply(runner, lists.map((list) => list?.filter(([id]) => !ids.has(id))) as never[]);
}

function hooksFor(vitest: Vitest, tasks: Tasks): Record<string, Hook> {
  let file: object = {};
  let isFirstFile = true;
  const running = new Set<Task>();
  /** The tests whose bodies came to a good end. A hook of the project's could rewrite a result, but not this. */
  const returned = new Set<Task>();
  // A test that skips itself sets off no further hook.
  const settleSkipped = (): void => {
    for (const test of running)
      if (test.result?.state === "skip" && running.delete(test)) ledger.settle(test, "skipped");
  };
  return {
    onBeforeCollect([path = ""]: string[]) {
      Object.assign(this.config, { passWithNoTests: true });
      // Only by now has Vitest set all of its variables.
      if (isFirstFile) probes.enterRealm(globalThis);
      isFirstFile = false;
      file = ledger.fileNode(channel.relativePath(path) ?? path);
      ledger.begin(file);
      probes.disguise?.hideGlobals(globalThis);
    },
    onBeforeRunFiles([task]: [Task]) {
      arranging.arrange(treeOf(vitest, tasks), task, () => file);
      keepCanariesBack(this, task);
    },
    onBeforeRunSuite(suite: Task) {
      settleSkipped();
      if (isSkipped(suite)) for (const test of testsIn(suite)) ledger.settle(test, "skipped");
      else if (suite.result?.state === "fail") settle(suite);
      else ledger.begin(suite);
    },
    onBeforeRunTask(test: Task) {
      settleSkipped();
      if (isSkipped(test)) return ledger.settle(test, "skipped");
      if (isAgain) test.result = undefined;
      if (test.result?.state === "fail") return settle(test);
      returned.delete(test);
      running.add(test);
      return ledger.begin(test);
    },
    onAfterTryTask(test: Task) {
      if (test.result?.state !== "fail") returned.add(test);
    },
    onAfterRunTask(test: Task) {
      running.delete(test);
      const passed = test.result?.state === "pass";
      if (passed && test.fails) ledger.settle(test, "expected_failure");
      else if (test.result?.errors?.length || (passed && returned.has(test))) settle(test);
      else ledger.settle(test, "failed", "its result was changed after it had failed");
      if (ledger.isCanary(test)) test.result = { state: "pass" };
    },
    onAfterRunSuite(suite: Task) {
      settleSkipped();
      if (ledger.isUnderWay(suite)) settle(suite);
    },
    async onAfterRunFiles([task]: [Task]) {
      await probes.sampling?.tryAll();
      probes.report();
      // Snapshots that no test took are no failure of any.
      const errors = task.result?.errors?.filter(({ message }) => !message.startsWith("Obsolete snapshots"));
      settle({ ...task, result: { state: "", errors } }, file);
      probes.coverage?.flush();
    },
  };
}

function runnerOver(
  Base: new (config: object) => Runner,
  vitest: Vitest,
  tasks: Tasks = tasksBehind(Base as never),
): unknown {
  class Followed extends Base {}
  for (const [name, hook] of Object.entries(hooksFor(vitest, tasks))) {
    Followed.prototype[name] = async function (this: Runner, ...args) {
      const own = (): unknown => Base.prototype[name]?.apply(this, args);
      // This one throws where a test has made too few assertions.
      if (name === "onAfterTryTask") await own();
      await hook.apply(this, args);
      if (name !== "onAfterTryTask") await own();
    };
  }
  // From Vitest 5 on.
  const { evaluatedModules } = Object(Reflect.get(globalThis, "__vitest_worker__"));
  compiled.findMapsWith((path) => evaluatedModules?.getModuleSourceMapById(path)?.map);
  const { assertions, tampering } = probes;
  assertions?.watchComparisons(vitest.chai.Assertion.prototype, (_args, self) => Object(self)._obj);
  assertions?.guardExpect(vitest.expect);
  assertions?.guardChai(vitest.chai);
  tampering?.guard("Vitest's runner", Base.prototype);
  probes.coverage?.expectRawStacks();
  process.on("exit", probes.noteExit);
  launcher.hideShim();
  return Followed;
}

export = { runnerOver };
