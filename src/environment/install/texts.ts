import type { Layer } from "../../sandbox/sandbox.ts";
import { withText } from "../../target/snapshot.ts";

export function layerOfTexts(texts: Readonly<Record<string, string>>): Layer {
  return new Map(Object.entries(texts).map(([path, text]) => [path, withText(undefined, text)]));
}
