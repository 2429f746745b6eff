import type { ComponentChildren, VNode } from "preact";
import type { RunPage } from "../../src/evidence/page/schema.ts";
import { Fold, Section } from "../parts/section.tsx";
import { Entry } from "./summary.tsx";

export function Remarks({ title, items }: { title: string; items: readonly string[] }): VNode | null {
  if (items.length === 0) return null;
  return (
    <Section title={title}>
      <ul class="remarks">
        {items.map((item) => (
          <li>{item}</li>
        ))}
      </ul>
    </Section>
  );
}

/** The receipt and the logs, folded away. */
export function Evidence({ run, children }: { run: RunPage; children: ComponentChildren }): VNode {
  const { logs, logs_total, facts } = run;
  return (
    <Section title="Evidence">
      <div class="card rows">
        <Fold title="Receipt" aside={run.run_id}>
          <dl class="facts">
            {facts.map(({ name, value }) => (
              <Entry name={name}>{value}</Entry>
            ))}
          </dl>
          <p class="muted">
            This page checks no signature. <code>patchwarden receipt verify DIR</code> does that.
          </p>
        </Fold>
        {children}
        {logs.length > 0 && (
          <Fold title="Logs" aside={logs_total > logs.length ? `${logs.length} of ${logs_total}` : logs.length}>
            {logs.map(({ title, ending, command, text }) => (
              <Fold title={title} aside={ending}>
                <pre class="output">
                  <span class="muted">$ {command}</span>
                  {`\n${text}`}
                </pre>
              </Fold>
            ))}
          </Fold>
        )}
      </div>
    </Section>
  );
}
