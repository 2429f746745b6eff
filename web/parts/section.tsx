import type { ComponentChildren, VNode } from "preact";

interface Props {
  readonly title: string;
  readonly aside?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Section({ title, aside, children }: Props): VNode {
  return (
    <section class="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <span class="muted">{aside}</span>}
      </header>
      {children}
    </section>
  );
}

/** Closed at first. It needs no script, so it works in the single file too. */
export function Fold({ title, aside, children }: Props): VNode {
  return (
    <details class="fold">
      <summary>
        <span class="fold-title">{title}</span>
        {aside && <span class="muted">{aside}</span>}
      </summary>
      <div class="fold-body">{children}</div>
    </details>
  );
}
