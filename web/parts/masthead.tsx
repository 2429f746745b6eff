import type { ComponentChildren, VNode } from "preact";
import { Icon } from "./icon.tsx";

export function Masthead({ children }: { children?: ComponentChildren }): VNode {
  return (
    <header class="masthead">
      <span class="brand">
        <Icon name="shield" />
        patchwarden
      </span>
      {children}
    </header>
  );
}
