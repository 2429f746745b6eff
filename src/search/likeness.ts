import type { FileChange } from "../patch/change.ts";
import { sha256 } from "../support/digest.ts";
import { languageOf } from "../syntax/parse.ts";
import { textOf } from "../target/snapshot.ts";

const layout = { python: /#.*|[\s'"(),;\\]+/g, javascript: /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|[\s'"(),;]+/g };

/** Equal for changes that differ only in formatting, and seldom otherwise. It takes no parsing. */
export function likenessOf(changes: readonly FileChange[]): string {
  const parts = changes.flatMap(({ path, after }) => {
    const language = languageOf(path);
    return [path, after?.mode, language ? textOf(after).replace(layout[language], "") : sha256(after?.content ?? "")];
  });
  return sha256(parts.join("\0"));
}
