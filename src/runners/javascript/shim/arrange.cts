import channel = require("./channel.cjs");
import ledger = require("./ledger.cjs");

import type { TestName } from "../../protocol.ts" with { "resolution-mode": "import" };

/** How to read and change one runner's tree of suites and tests. */
interface Tree<Node> {
  titleOf(node: Node): string;
  /** In the order in which they run. `undefined` for a test. */
  childrenOf(node: Node): readonly Node[] | undefined;
  setChildren(suite: Node, children: Node[]): void;
  isSkipped(test: Node): boolean;
  /** A test to stand beside this one, with a body that fails. Without hooks, the project's tests see no difference. */
  canaryLike(test: Node, title: string, withHooks: boolean): Node;
}

const { selection, probe } = channel.request;
const isAgain = probe === "again";

/**
 * Names all that lies under `root`, and leaves there what this run is to try: the chosen tests, with canaries among
 * them. `fileOf` gives the ledger's node for the file of each of the root's children.
 */
function arrange<Node extends object>(tree: Tree<Node>, root: Node, fileOf: (child: Node) => object): void {
  const wanted: Node[] = [];
  const visit = (node: Node, parent: object, isInChosen: boolean, isInDone: boolean): void => {
    const children = tree.childrenOf(node);
    const name = ledger.enrol(node, parent, tree.titleOf(node), children ? "group" : "test");
    const [isChosen, isDone] = [isInChosen || ledger.isChosen(name), isInDone || ledger.isDone(name.id)];
    if (!children && isChosen && !isDone) wanted.push(node);
    for (const child of children ?? []) visit(child, node, isChosen, isDone);
  };
  for (const child of tree.childrenOf(root) ?? []) {
    const name = ledger.nameOf(fileOf(child)) as TestName;
    visit(child, fileOf(child), ledger.isChosen(name), !ledger.isFileWanted(name.file));
  }
  const awaited = new Set(selection?.until);
  const last = wanted.findLastIndex((test) => awaited.has(ledger.nameOf(test)?.id ?? ""));
  const kept = new Set(last < 0 ? wanted : wanted.slice(0, last + 1));

  const withCanary = (test: Node): Node[] => {
    const title = tree.isSkipped(test) ? undefined : ledger.canaryAfter(test, tree.titleOf(test));
    if (title === undefined) return [test];
    // In a probe the hooks do run for it, in case one of them is what blunts the assertions.
    const canary = tree.canaryLike(test, title, isAgain);
    ledger.enrolCanary(canary, ledger.nameOf(test) as TestName);
    return isAgain ? [test, test, canary] : [test, canary];
  };
  const prune = (node: Node): Node[] => {
    const children = tree.childrenOf(node);
    if (!children) return kept.has(node) ? withCanary(node) : [];
    const left = (isAgain ? children.toReversed() : children).flatMap(prune);
    tree.setChildren(node, left);
    // A suite that was empty all along may be one whose hook declares tests.
    return left.length > 0 || (children.length === 0 && !selection) ? [node] : [];
  };
  prune(root);
}

declare namespace arranging {
  export type { Tree };
}

const arranging = { arrange };

export = arranging;
