import { SetupError } from "../../support/errors.ts";
import { didYouMean } from "../../support/text.ts";
import type { Transfer } from "./transfer.ts";

/** A revision in terms that cannot move. */
export interface Revision {
  /** A commit's id, or the start of one. */
  readonly id: string;
  /** The way from there, such as `~2`. */
  readonly steps: string;
  /** The name under which the server offers it. */
  readonly ref?: string;
}

export interface Wanted {
  readonly head: Revision;
  readonly base: Revision | undefined;
}

export function isWholeId(text: string): boolean {
  return /^([\da-f]{40}|[\da-f]{64})$/i.test(text);
}

export function spell({ id, steps }: Revision): string {
  return id + steps;
}

/** Asks the server what the names stand for. Whole ids need no asking. */
export async function lookUp(transfer: Transfer, ref: string | undefined, base: string | undefined): Promise<Wanted> {
  let offered: Map<string, string> | undefined;
  const find = async (name: string, steps = ""): Promise<Revision> => {
    if (isWholeId(name)) return { id: name.toLowerCase(), steps };
    offered ??= await offeredBy(transfer);
    const asBranch = name.replace(/^(refs\/remotes\/)?origin\//, "");
    const found = [name, `refs/${name}`, `refs/tags/${name}`, `refs/heads/${name}`, `refs/heads/${asBranch}`].find(
      (full) => offered?.has(full),
    );
    const id = found && (offered.get(`${found}^{}`) ?? offered.get(found));
    if (id) return { id, steps, ref: found };
    if (/^[\da-f]{7,}$/i.test(name)) return { id: name.toLowerCase(), steps };
    throw unknownName(name, transfer.url, [...offered.keys()]);
  };

  const head = await find(ref ?? "HEAD");
  if (base === undefined) return { head, base: undefined };
  const [, name = base, steps = ""] = /^([^~^]+)([~^][~^\d]*)$/.exec(base) ?? [];
  const found = name === "HEAD" || name === "@" ? { ...head, steps } : await find(name, steps);
  return { head, base: spell(found) === spell(head) ? undefined : found };
}

export async function latestRelease(transfer: Transfer): Promise<string | undefined> {
  const listing = await transfer.run(["ls-remote", "--tags", "--refs", "--", transfer.url]);
  const versions = listing.match(/(?<=\trefs\/tags\/v?)\d+(\.\d+)+$/gm) ?? [];
  return versions.sort(new Intl.Collator("en", { numeric: true }).compare).at(-1);
}

async function offeredBy(transfer: Transfer): Promise<Map<string, string>> {
  const listing = await transfer.run(["ls-remote", "--", transfer.url]);
  const lines = listing.matchAll(/^([\da-f]{40}|[\da-f]{64})\t(HEAD|refs\/[^\s:*]+)$/gm);
  return new Map([...lines].map(([, id = "", name = ""]) => [name, id]));
}

function unknownName(name: string, url: string, refs: readonly string[]): SetupError {
  const names = refs.flatMap((ref) => /^refs\/(?:heads|tags)\/([^^]+)$/.exec(ref)?.[1] ?? []);
  if (refs.length === 0) return new SetupError("target_unusable", `${url} is empty. Push a commit to it first.`);
  if (name === "HEAD")
    return new SetupError("target_unusable", `${url} has no default branch. Name one: ${url}@${names[0] ?? "REF"}`);
  const next = didYouMean(name, names) || " Check its spelling.";
  return new SetupError("usage_error", `${url} has no branch, tag or commit "${name}".${next}`);
}
