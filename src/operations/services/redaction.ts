import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { RunResult } from "../../evidence/result.ts";
import { type IsSealed, openReason, sealedPaths } from "../../evidence/sealed.ts";
import type { Reason } from "../../referee/reasons.ts";
import { packageRoot, realPath, stateFolder } from "../../support/places.ts";
import { isUrl } from "../../target/remote/address.ts";

/** Takes out of a run's records what an agent must not read: the sealed tests, and this machine's own paths. */
export class Redaction {
  /** Where the sealed tests are, if the run had any. */
  readonly sealed: string | undefined;
  readonly isSealed: IsSealed;
  readonly #names = new Map<string, string>();
  readonly #places: RegExp;

  constructor({ root }: Pick<RunResult, "root">, { repo, sealed }: { repo?: string; sealed?: string }) {
    const project = repo && !isUrl(repo) ? realPath(repo) : join(stateFolder(), "checkouts");
    this.sealed = sealed && realPath(resolve(project, sealed));
    this.isSealed = sealedPaths({ repo: project, sealed: this.sealed });
    const places = { "~": homedir(), $TMP: tmpdir(), $PATCHWARDEN: packageRoot, $STATE: stateFolder() };
    for (const [name, place] of Object.entries({ ...places, $PROJECT: root, $SEALED: this.sealed })) {
      for (const form of place && place !== "/" ? [place, realPath(place)] : []) this.#names.set(form, name);
    }
    const longestFirst = [...this.#names.keys()].sort((a, b) => b.length - a.length);
    const choices = longestFirst.map(RegExp.escape);
    this.#places = new RegExp(`(?<![\\w.-])(?:${choices.join("|")})(?![\\w-])`, "g");
  }

  readonly text = (text: string): string =>
    text
      .replace(this.#places, (place) => this.#names.get(place) ?? "")
      .replace(/\$STATE\/checkouts\/[\w-]+\/tree\/[\w.-]+/g, "$PROJECT");

  /** Every string in plain JSON. */
  all<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (_, part) => (typeof part === "string" ? this.text(part) : part));
  }

  reasons(reasons: readonly Reason[]): Reason[] {
    return this.all(reasons.map((reason) => openReason(reason, this.isSealed)));
  }
}
