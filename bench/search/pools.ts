import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cache } from "../../scripts/setup.ts";
import { formatPatch } from "../../src/patch/format.ts";
import { sizeOf } from "../../src/patch/hunks.ts";
import type { Trial } from "../../src/proposers/search/agenda.ts";
import { passesSuite } from "../../src/proposers/search/choice.ts";
import { survey } from "../../src/proposers/search/survey.ts";
import { changesOf, naturalnessOf } from "../../src/proposers/search/trial.ts";
import { inventoryOf, isPassingTest } from "../../src/referee/judge/inventory.ts";
import type { Referee } from "../../src/referee/referee.ts";
import { Patience } from "../../src/referee/shortcut/patience.ts";
import { textOf } from "../../src/target/snapshot.ts";
import { type Bug, idOf } from "./bugs.ts";
import { type Hearing, withReferee } from "./hearing.ts";
import { isRight, judge } from "./oracle.ts";
import { copyBroken, type Prepared, prepare, theFix } from "./prepare.ts";

/** An edit of the search's that turns the failing tests green. */
export interface Member {
  readonly patch: string;
  readonly bytes: number;
  readonly naturalness: number;
  /** It passes every other test that runs its line, too. */
  readonly passesAll: boolean;
  readonly isRight: boolean;
}

export const poolSize = { least: 8, most: 12 };
const mostEdits = 800;
/** Where none of the likeliest edits passes, eight later ones hardly will. */
const editsInVain = 300;

/** The first edits that pass the failing tests, and the first that pass all. Delete the kept file to look again. */
export async function passingEdits(bug: Bug): Promise<Member[]> {
  const kept = join(cache, "search", "pools", `${idOf(bug).replace("/", "+")}.json`);
  if (!existsSync(kept)) {
    const prepared = await prepare(bug);
    const members = await withReferee(prepared, (hearing) => collect(prepared, hearing));
    mkdirSync(dirname(kept), { recursive: true });
    writeFileSync(kept, JSON.stringify(members));
  }
  return JSON.parse(readFileSync(kept, "utf8"));
}

export function maintainersFix(prepared: Prepared): Member {
  const changes = [theFix(prepared)];
  const [patch, { bytes }] = [formatPatch(changes).toString(), sizeOf(changes)];
  return { patch, bytes, naturalness: 0, passesAll: true, isRight: true };
}

async function collect(prepared: Prepared, { referee, scratch }: Hearing): Promise<Member[]> {
  const agenda = await survey(referee);
  const whole = copyBroken(prepared, scratch.folder());
  const members: Member[] = [];
  const isFull = (): boolean => members.filter(({ passesAll }) => passesAll).length === poolSize.most;
  for (let tried = 0; tried < (members.length > 0 ? mostEdits : editsInVain) && !isFull(); tried += 1) {
    const trial = agenda.take();
    if (!trial) break;
    if (!(await turnsGreen(referee, trial))) continue;
    const changes = changesOf(trial);
    const passesAll = await referee.sift(changes);
    if (!passesAll && members.length >= poolSize.most) continue;
    members.push({
      passesAll,
      patch: formatPatch(changes).toString(),
      bytes: sizeOf(changes).bytes,
      naturalness: naturalnessOf(trial),
      isRight: passesAll && (await satisfiesOracle(prepared, whole, trial)) && (await passesSuite(referee, trial)),
    });
  }
  return members;
}

async function turnsGreen({ baseline, brief, targets }: Referee, trial: Trial): Promise<boolean> {
  const run = await baseline.runOn(brief.base.with(changesOf(trial)), {
    ...{ selection: baseline.select(targets), glance: true, warm: true, survives: () => false },
    patienceFor: (id) => 4 * new Patience(baseline).beforePassingOver(id),
    stopsAt: ({ outcome }) => targets.length > 1 && outcome === "failed",
  });
  const results = inventoryOf(run);
  return targets.every(({ id }) => isPassingTest(results.get(id)));
}

async function satisfiesOracle(prepared: Prepared, project: string, trial: Trial): Promise<boolean> {
  const { path } = trial.suspect.file;
  const before = readFileSync(join(project, path));
  writeFileSync(join(project, path), textOf(changesOf(trial)[0]?.after));
  try {
    return isRight(await judge(prepared, project, [path]));
  } finally {
    writeFileSync(join(project, path), before);
  }
}
