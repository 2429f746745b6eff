import type { VNode } from "preact";
import type { Finding } from "../../src/evidence/page/schema.ts";

export function Findings({ findings }: { findings: readonly Finding[] }): VNode | null {
  if (findings.length === 0) return null;
  return (
    <ul class="findings">
      {findings.map(({ code, message }) => (
        <li>
          {message} <code class="code-name">{code}</code>
        </li>
      ))}
    </ul>
  );
}
