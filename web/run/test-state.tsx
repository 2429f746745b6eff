import type { VNode } from "preact";
import type { TestState } from "../../src/evidence/page/schema.ts";
import { Icon, type IconName } from "../parts/icon.tsx";

const looks: Readonly<Record<TestState, readonly [IconName, string]>> = {
  passed: ["tick", "passed"],
  failed: ["cross", "failed"],
  skipped: ["dash", "skipped"],
  expected_failure: ["alert", "expected to fail"],
  absent: ["question", "no result"],
  unknown: ["dot", "not run or not recorded"],
};

/** With `brief`, the words are for screen readers and the pointer alone. */
export function StateMark({ state, brief }: { state: TestState; brief?: boolean }): VNode {
  const [icon, words] = looks[state];
  return (
    <span class={`state state-${state}`} title={brief ? words : undefined}>
      <Icon name={icon} />
      <span class={brief ? "unseen" : undefined}>{words}</span>
    </span>
  );
}
