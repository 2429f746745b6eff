import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { asText } from "../../evidence/markdown.ts";
import { openReason } from "../../evidence/open-reason.ts";
import type { RunResult } from "../../evidence/result.ts";
import type { Reason } from "../../referee/reasons.ts";
import { isWithin, packageRoot, realPath, stateFolder } from "../../support/places.ts";
import { isUrl } from "../../target/remote/address.ts";

/** Takes out of a run's records what an agent must not read: the sealed tests, and this machine's own paths. */
export class Redaction {
  /** Where the sealed tests are, if the run had any. */
  readonly sealed: string | undefined;
  readonly #project: string;
  readonly #names = new Map<string, string>();
  readonly #places: RegExp;

  constructor({ root }: Pick<RunResult, "root">, { repo, sealed }: { repo?: string; sealed?: string }) {
    const checkouts = join(stateFolder(), "checkouts");
    this.#project = repo && !isUrl(repo) ? realPath(repo) : checkouts;
    this.sealed = sealed && realPath(resolve(this.#project, sealed));
    const places = { "~": homedir(), $TMP: tmpdir(), $PATCHWARDEN: packageRoot, $STATE: stateFolder() };
    for (const [name, place] of Object.entries({ ...places, $PROJECT: root, $SEALED: this.sealed })) {
      const forms = place && place !== "/" ? [place, realPath(place)] : [];
      // A report has them as Markdown.
      for (const form of forms.flatMap((path) => [path, asText(path)])) this.#names.set(form, name);
    }
    const longestFirst = [...this.#names.keys()].sort((a, b) => b.length - a.length);
    const choices = longestFirst.map((place) => place.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
    this.#places = new RegExp(`(?<![\\w.-])(?:${choices.join("|")})(?![\\w-])`, "g");
  }

  readonly text = (text: string): string =>
    text
      .replace(this.#places, (place) => this.#names.get(place) ?? "")
      // In Markdown, any other backslash keeps what follows the path from becoming markup.
      .replace(/\$STATE\/checkouts\/[\w-]+\/tree\/(?:[\w.-]|\\_)+/g, "$PROJECT");

  /** Every string in plain JSON. */
  all<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (_, part) => (typeof part === "string" ? this.text(part) : part));
  }

  readonly isSealed = (path: string | undefined): boolean =>
    this.sealed !== undefined && path !== undefined && isWithin(join(this.#project, path), this.sealed);

  reasons(reasons: readonly Reason[]): Reason[] {
    return this.all(reasons.map((reason) => openReason(reason, this.isSealed)));
  }
}
