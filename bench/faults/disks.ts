import { execFileSync } from "node:child_process";
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { times } from "../../src/support/collections.ts";
import { type Ended, type Place, type Site, saidBy } from "./site.ts";

export interface Outcome {
  readonly said: string;
  /** Whether the run got by: the fix is applied, and the evidence signed. */
  readonly isWhole: boolean;
  /** Each promise that was broken. */
  readonly faults: string[];
}

/** What an error about each place must tell the user to do. */
const nextSteps: Readonly<Record<Place, RegExp>> = {
  repository: /repair\.patch/,
  state: /XDG_STATE_HOME/,
  temporary: /TMPDIR/,
  out: /--out/,
};

/** Runs `repair --apply` with only so many pages, or so many files, left on the site's small disk. */
export async function runShortOf(
  site: Site,
  place: Place,
  unit: "pages" | "files",
  room: number,
  flags: readonly string[] = [],
): Promise<Outcome> {
  site.reset();
  site.empty("state");
  const { bavail, bsize, ffree } = statfsSync(site.seen(place));

  const fillers = times(unit === "files" ? ffree - room : 1, (at) => site.seen(place, `filler-${at}`));
  for (const filler of fillers) writeFileSync(filler, Buffer.alloc(unit === "pages" ? (bavail - room) * bsize : 0));
  const out = place === "out" ? ["--out", `${site.path("out")}/run`] : [];
  const ended = await site.run(...site.repair, ...out, ...flags);
  for (const filler of fillers) rmSync(filler);
  return await outcomeOf(site, place, ended, /is full/);
}

/** The site must be an ordinary user's, since root ignores modes. */
export async function runReadOnly(site: Site, place: Place, flags: readonly string[] = []): Promise<Outcome> {
  site.reset();
  execFileSync("chmod", ["-R", "a-w", site.seen(place)]);
  const ended = await site.run(...site.repair, ...flags);
  execFileSync("chmod", ["-R", "u+w", site.seen(place)]);
  return await outcomeOf(site, place, ended, /cannot be written to/);
}

async function outcomeOf(site: Site, place: Place, ended: Ended, cause: RegExp): Promise<Outcome> {
  const [said, tree, { code, result }] = [saidBy(ended), site.tree(), ended];
  const isApplied = result?.applied === true || said.includes("was applied");
  const isWhole = code === 0 && site.isSigned(site.reach(result?.out ?? ""));
  const promises = {
    "the tree is as the run says": tree === (isApplied ? "fixed" : "old"),
    "an honest fix is applied, or not judged": code === (result?.applied ? 0 : 2),
    "the cause and the next step are named": isWhole || (cause.test(said) && nextSteps[place].test(said)),
    "the fault is not taken for patchwarden's own": !said.includes("internal_error"),
    "unfinished evidence does not pass":
      place !== "out" || result?.out !== undefined || !site.isSigned(site.seen("out", "run")),
  };
  const faults = await site.broken(promises);
  return { said, isWhole, faults };
}
