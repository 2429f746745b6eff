import { applyPatch } from "../../src/patch/apply.ts";
import { proposerOptions } from "../../src/proposers/proposer.ts";
import { prepareProposer } from "../../src/proposers/providers.ts";
import { chooseSources, sourceOptions } from "../../src/proposers/sources.ts";
import { Docket } from "../../src/referee/ruling.ts";
import { enter } from "../../src/search/candidate.ts";
import { Purse } from "../../src/search/purse.ts";
import { rankVerified } from "../../src/search/selection.ts";
import { sha256 } from "../../src/support/digest.ts";
import type { Row } from "../measure.ts";
import { type Bug, bugs, idOf } from "./bugs.ts";
import { withReferee } from "./hearing.ts";
import type { ChosenModel } from "./model.ts";
import { type Member, maintainersFix, passingEdits, poolSize } from "./pools.ts";
import { prepare } from "./prepare.ts";

/** Hundreds of edits are tried for each bug, which takes minutes in these, and in a project that cannot fork. */
const slowProjects = ["croniter", "glom", "jinja2", "tabulate", "tomlkit"];

interface Pool {
  readonly bug: Bug;
  readonly members: readonly Member[];
  /** The search found no right edit, so the maintainers' fix was added. */
  readonly isSeeded: boolean;
}

/** Its chance of picking a right one. */
type Picker = (pool: Pool) => Promise<number>;

const byChance: Picker = async ({ members }) => members.filter(({ isRight }) => isRight).length / members.length;
const smallest = firstBy((a, b) => a.bytes - b.bytes);
const mostNatural = firstBy((a, b) => b.naturalness - a.naturalness);

/** How often each way of choosing among passing edits picks a right one. */
export async function measurePicking(model: ChosenModel | undefined): Promise<Row[]> {
  const pools = await findPools();
  const own = pools.filter(({ isSeeded }) => !isSeeded);
  const withoutModel = await rowFor("`search` by itself", mostNatural, own);
  return model ? [withoutModel, await rowFor(`ranked with ${model.name}`, rankedBy(model), pools)] : [withoutModel];
}

async function rowFor(way: string, picker: Picker, pools: readonly Pool[]): Promise<Row> {
  const scoreOf = async (one: Picker): Promise<number> => {
    let right = 0;
    for (const pool of pools) right += await one(pool);
    return right;
  };
  const [chance, right] = [await scoreOf(byChance), await scoreOf(picker)];
  return {
    work: `Picking, ${way}`,
    target: "80% of the gap",
    measured: `${Math.round((100 * (right - chance)) / (pools.length - chance))}%; right in ${right} of ${pools.length} pools`,
    basis: `random ${chance.toFixed(1)}, smallest ${await scoreOf(smallest)}, perfect ${pools.length}`,
  };
}

/** Edits that pass all tests where there are enough of those, and else edits that pass the failing ones. */
async function findPools(): Promise<Pool[]> {
  const pools: Pool[] = [];
  for (const bug of bugs.filter(({ registry, name }) => registry === "pypi" && !slowProjects.includes(name))) {
    const edits = await passingEdits(bug);
    const found = [edits.filter(({ passesAll }) => passesAll), edits.slice(0, poolSize.most)].find(
      ({ length }) => length >= poolSize.least,
    );
    if (!found || found.every(({ isRight }) => isRight)) continue;
    const isSeeded = !found.some(({ isRight }) => isRight);
    const members = isSeeded ? [...found.slice(0, poolSize.most - 1), maintainersFix(await prepare(bug))] : found;
    // The order in which they were found would give the likeliest away.
    pools.push({ bug, isSeeded, members: members.toSorted((a, b) => (sha256(a.patch) < sha256(b.patch) ? -1 : 1)) });
  }
  return pools;
}

function firstBy(order: (a: Member, b: Member) => number): Picker {
  return async ({ members }) => Number(members.toSorted(order)[0]?.isRight);
}

/** The ranking of `repair`, with every member taken as verified. */
function rankedBy({ options: given }: ChosenModel): Picker {
  const options = proposerOptions.extend(sourceOptions.shape).parse(given);
  const [source = { provider: "search" }] = chooseSources(options).sources;
  return async ({ bug, members }) =>
    withReferee(await prepare(bug), async (hearing) => {
      const { referee, session } = hearing;
      const make = await prepareProposer(source, options);
      const { adviser } = make({ ...hearing, purse: new Purse({}), maxCandidateBytes: Infinity });
      if (!adviser) throw new Error("BENCH_MODEL names no model.");
      const ruling = new Docket().close({ code: "failure_fixed", message: "" });
      const candidates = members.map(({ patch }, index) => ({
        ...enter({ changes: applyPatch(Buffer.from(patch), referee.brief.base) }, index, 1, ""),
        ruling,
      }));
      const { groups, skipped } = await rankVerified(session.counsel(referee, adviser), candidates);
      const isRight = members[groups[0]?.index ?? -1]?.isRight === true;
      console.log(idOf(bug), isRight ? "right" : "wrong", ...skipped);
      return Number(isRight);
    });
}
