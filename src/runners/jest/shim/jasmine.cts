import arranging = require("../../javascript/shim/arrange.cjs");
import canaries = require("../../javascript/shim/canaries.cjs");
import channel = require("../../javascript/shim/channel.cjs");
import ledger = require("../../javascript/shim/ledger.cjs");
import circus = require("./circus.cjs");

/** Follows one file's tests in jest-jasmine2, which was Jest's default framework up to version 26. */
interface Result {
  readonly status?: string;
  readonly failedExpectations: readonly { readonly error?: unknown; readonly message: string }[];
}

interface Node {
  readonly description: string;
  readonly markedPending?: boolean;
  readonly queueableFn: object;
  children?: Node[];
  result: Result;
  onStart(spec: Node): void;
  resultCallback(result: Result): void;
}

function followSpec(spec: Node, expect: unknown): void {
  const { onStart, resultCallback } = spec;
  spec.onStart = () => {
    if (channel.request.probe === "again") circus.rewindSnapshots(expect);
    ledger.begin(spec);
    onStart.call(spec, spec);
  };
  spec.resultCallback = (result) => {
    const [failure] = result.failedExpectations;
    const outcome = failure ? "failed" : result.status === "passed" ? "passed" : "skipped";
    ledger.settle(spec, outcome, failure?.error || failure?.message);
    spec.result = { ...result, failedExpectations: [] };
    resultCallback.call(spec, ledger.isCanary(spec) ? { ...spec.result, status: "passed" } : result);
  };
}

function follow(realm: circus.Environment["global"], file: object): void {
  const env = Reflect.get(realm, "jasmine").getEnv();
  const tree: arranging.Tree<Node> = {
    titleOf: ({ description }) => String(description),
    childrenOf: ({ children }) => children,
    setChildren: (suite, children) => Object.assign(suite, { children }),
    isSkipped: ({ markedPending }) => markedPending === true,
    canaryLike: (spec, description, withHooks) =>
      Object.assign(Object.create(Object.getPrototypeOf(spec)), spec, {
        description,
        result: { ...spec.result, failedExpectations: [] },
        queueableFn: { ...spec.queueableFn, fn: canaries.failingBody(() => ({ expect: realm.expect })) },
        ...(!withHooks && { beforeAndAfterFns: () => ({ befores: [], afters: [] }) }),
      }),
  };
  const specsIn = (node: Node): Node[] => node.children?.flatMap(specsIn) ?? [node];
  const { execute } = env;
  env.execute = (...args: unknown[]) => {
    arranging.arrange(tree, env.topSuite(), () => file);
    for (const spec of new Set(specsIn(env.topSuite()))) followSpec(spec, realm.expect);
    return execute.apply(env, args);
  };
}

export = { follow };
