import type { VNode } from "preact";

const paths = {
  tick: "M3 8.5l3.5 3.5L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  alert: "M8 3v6M8 12.5v.1",
  question: "M5.5 5.5a2.5 2.5 0 1 1 3.5 2.3C8.3 8.1 8 8.7 8 9.5M8 12.8v.1",
  dash: "M4 8h8",
  dot: "M8 8v.1",
  arrow: "M2.5 8h11M9.5 4l4 4-4 4",
  download: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  plus: "M8 3v10M3 8h10",
  shield: "M8 1.5l5.5 2v4.5c0 3-2.3 5.2-5.5 6.5C4.8 13.2 2.5 11 2.5 8V3.5zM5.7 8l1.7 1.7 3-3.4",
} as const;

export type IconName = keyof typeof paths;

/** Decoration: the words beside it carry the meaning. */
export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
