import type { Files } from "../../patch/change.ts";
import { splitLines } from "../../patch/lines.ts";
import { withoutLeadingDot } from "../../patch/paths/names.ts";
import type { Brief } from "../../referee/brief.ts";
import { sha256 } from "../../support/digest.ts";
import { isSecretPath } from "../../target/secrets.ts";
import { textOf } from "../../target/snapshot.ts";

/** The only way by which a file gets to a model. The base already lacks ignored files, sealed tests and most secrets. */
export class Library {
  readonly files: Files;
  /** Ends the name of each tag. It follows from the project's content, so no file can hold it and close its own tag. */
  readonly mark: string;

  constructor({ base, target }: Pick<Brief, "base" | "target">) {
    // Tests may use the keys among their fixtures, but no model needs them.
    const open = [...base.paths].filter((path) => !isSecretPath(path, () => base.text(path)));
    this.files = { paths: new Set(open), read: (path) => base.read(path) };
    this.mark = sha256(target.digestOf(base)).slice(0, 10);
  }

  /** `undefined` for what is withheld, absent or not text. */
  text(path: string): string | undefined {
    const file = this.files.paths.has(path) ? this.files.read(path) : undefined;
    return !file || file.mode === "symlink" || file.content.includes(0) ? undefined : textOf(file);
  }

  tag(name: string, body: string, attributes: Readonly<Record<string, string>> = {}): string {
    const listed = Object.entries(attributes).map(([key, value]) => ` ${key}=${JSON.stringify(value)}`);
    return `<${name}-${this.mark}${listed.join("")}>\n${body.replace(/\n$/, "")}\n</${name}-${this.mark}>`;
  }

  /** The first of these files, as many as fit in `bytes` together. */
  firstWithin(paths: readonly string[], bytes: number): string[] {
    const texts = paths.map((path) => this.text(path) ?? "");
    return paths.slice(0, whileTheyFit(texts, bytes).length);
  }

  /** As many of these lines, counted from 1, as fit in about `bytes`. */
  excerpt(path: string, bytes: number, first = 1, last = Infinity): string {
    const lines = splitLines(this.text(path) ?? "");
    const shown = whileTheyFit(lines.slice(first - 1, last), bytes);
    const part = { lines: `${first}-${first + shown.length - 1} of ${lines.length}` };
    return this.tag("file", shown.join(""), { path, ...(shown.length < lines.length && part) });
  }

  /** Answers a model's wishes, each a `path` or a `path:FIRST-LAST`. The short ones leave their room to the long. */
  fetch(wishes: readonly string[], bytes: number): string {
    const wanted = wishes.map((wish) => {
      const [, name = wish, first = 1, last = Infinity] = /^(.*):(\d+)-(\d+)$/.exec(wish) ?? [];
      const path = withoutLeadingDot(name);
      return { path, first: Math.max(1, Number(first)), last: Number(last), size: this.text(path)?.length };
    });
    let room = bytes;
    const answers = wanted
      .sort((a, b) => (a.size ?? 0) - (b.size ?? 0))
      .map(({ path, first, last, size }, at) => {
        const share = room / (wanted.length - at);
        const answer =
          size === undefined ? `${JSON.stringify(path)} is not available.` : this.excerpt(path, share, first, last);
        room -= Buffer.byteLength(answer);
        return answer;
      });
    return answers.join("\n");
  }
}

export function whileTheyFit(texts: readonly string[], bytes: number): string[] {
  let room = bytes;
  const over = texts.findIndex((text) => {
    room -= Buffer.byteLength(text) + 1;
    return room < 0;
  });
  return texts.slice(0, over < 0 ? undefined : over);
}
