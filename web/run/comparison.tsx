import type { ComponentChildren, VNode } from "preact";
import type { TestState } from "../../src/evidence/page/schema.ts";
import { StateMark } from "./test-state.tsx";

export interface Side {
  readonly state: TestState;
  readonly text: string | null;
}

interface Props {
  readonly name: ComponentChildren;
  readonly before: Side;
  readonly after: Side | undefined;
  /** What was given, and what was expected. */
  readonly children?: ComponentChildren;
}

/** One test or case, without the change and with it. */
export function Comparison({ name, before, after, children }: Props): VNode {
  return (
    <div class="comparison card">
      <h3>{name}</h3>
      {children}
      <div class="sides">
        <Half title={after ? "Before" : "Result"} side={before} />
        {after && <Half title="After" side={after} />}
      </div>
    </div>
  );
}

function Half({ title, side: { state, text } }: { title: string; side: Side }): VNode {
  return (
    <div>
      <p class="side-title">
        <span class="label">{title}</span> <StateMark state={state} />
      </p>
      {text && <pre class="output">{text.trimEnd()}</pre>}
    </div>
  );
}
