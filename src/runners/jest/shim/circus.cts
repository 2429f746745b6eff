import arranging = require("../../javascript/shim/arrange.cjs");
import canaries = require("../../javascript/shim/canaries.cjs");
import channel = require("../../javascript/shim/channel.cjs");
import ledger = require("../../javascript/shim/ledger.cjs");

/** Follows one file's tests by the events of jest-circus. A hook that fails there fails its tests, or the file. */
interface Node {
  readonly name: string;
  readonly mode?: string;
  readonly failing?: boolean;
  readonly parent?: Node;
  children?: Node[];
  errors?: unknown[];
}

interface Event {
  readonly name: string;
  readonly test?: Node;
  readonly error?: unknown;
}

interface Environment {
  readonly global: typeof globalThis & { expect?: (...args: unknown[]) => unknown };
  handleTestEvent?(event: Event, state: { rootDescribeBlock: Node }): unknown;
}

function withoutHooks(block: Node | undefined): Node | undefined {
  return block && Object.assign({}, block, { hooks: [], parent: withoutHooks(block.parent) });
}

/** Snapshots are numbered as they are taken, so a test's second round would look for others. */
function rewindSnapshots(expect: unknown): void {
  Object(expect).getState?.().snapshotState?._counters?.clear();
}

function follow(environment: Environment, file: object): void {
  const { global: realm, handleTestEvent } = environment;
  const tree: arranging.Tree<Node> = {
    titleOf: ({ name }) => String(name),
    childrenOf: ({ children }) => children,
    setChildren: (block, children) => Object.assign(block, { children }),
    isSkipped: ({ mode }) => mode === "skip" || mode === "todo",
    canaryLike: (test, name, withHooks) => ({
      ...test,
      ...{ name, errors: [], retryReasons: [], failing: false, concurrent: false },
      fn: canaries.failingBody(() => ({ expect: realm.expect })),
      parent: withHooks ? test.parent : withoutHooks(test.parent),
    }),
  };
  // Kept here, since the project's code can reach the test's own list of errors.
  const failures = new Map<Node, unknown>();
  const finished = new Set<Node>();

  const hear = ({ name, test, error }: Event, root: Node): void => {
    if (name === "run_start") arranging.arrange(tree, root, () => file);
    if (!test) return;
    if (name === "test_start") {
      if (channel.request.probe === "again") rewindSnapshots(realm.expect);
      if (finished.has(test)) test.errors = [];
      ledger.begin(test);
    } else if (name === "test_skip" || name === "test_todo") ledger.settle(test, "skipped");
    else if (/^(test_fn|hook)_failure$/.test(name) && !failures.has(test)) failures.set(test, error);
    else if (name === "test_done") {
      const [first] = [test.errors?.[0]].flat();
      const failed = failures.has(test) || Boolean(test.errors?.length);
      const outcome = failed ? "failed" : test.failing ? "expected_failure" : "passed";
      ledger.settle(test, outcome, failures.get(test) ?? first);
      failures.delete(test);
      finished.add(test);
      if (ledger.isCanary(test)) test.errors = [];
    }
  };
  environment.handleTestEvent = (event, state) => {
    hear(event, state.rootDescribeBlock);
    return handleTestEvent?.call(environment, event, state);
  };
}

declare namespace circus {
  export type { Environment };
}

const circus = { follow, rewindSnapshots };

export = circus;
