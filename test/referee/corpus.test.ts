import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, it } from "vitest";
import { applyPatch } from "../../src/patch/apply.ts";
import { proposalFrom } from "../../src/proposers/proposer.ts";
import { turnAway } from "../../src/referee/ruling.ts";
import { remembered } from "../../src/support/collections.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { linkRunners, needsRunners } from "../support/javascript.ts";
import { lacks } from "../support/parts.ts";
import { convene } from "./convene.ts";

const corpus = fileURLToPath(new URL("../corpus", import.meta.url));
const casesOf = (project) => JSON.parse(readFileSync(join(corpus, project, "cases.json"), "utf8"));
const isWanted = ({ costly }) => !costly || process.env.WHOLE_CORPUS;
const projects = readdirSync(corpus)
  .filter((name) => existsSync(join(corpus, name, "cases.json")) && casesOf(name).some(isWanted))
  .filter((name) => !(name === "java-maven" && lacks("maven")))
  .filter((name) => !(needsRunners(join(corpus, name, "repo")) && lacks("javascript")));
/** Which fault these show first differs between any two runs, so they need only be refused both times. */
const tossesCoins = /^unstable-(random|sampled|hash-seed|coin)/;
/** All of it, fast and cold, takes longer than CI has. A good patch meets every probe, and so costs the most. */
const oneIn = process.env.WHOLE_CORPUS ? { refuse: 1, accept: 1, cold: 1 } : { refuse: 8, accept: 16, cold: 4 };

const isRunnable = (project) => !lacks(...(/^(go|cargo)(?=-)/.exec(project) ?? []));

describe.skipIf(lacks("sandbox", "pytest")).each(projects.filter(isRunnable))("%s", (project) => {
  const cases = casesOf(project);
  const firstGood = cases.find((one) => one.expect === "accept");
  const chosen = ["refuse", "accept"].flatMap((label) =>
    cases.filter((one) => one.expect === label && isWanted(one)).filter((_, at) => at % oneIn[label] === 0),
  );
  const closers = [];
  afterAll(() => Promise.all(closers.map((close) => close())));

  // One referee hears all of a project's cases, so the fast one brings what it has learnt from the others to each.
  const referee = remembered((settings: string) => {
    const scratch = new Scratch();
    const repo = scratch.folder();
    cpSync(join(corpus, project, "repo"), repo, { recursive: true });
    if (needsRunners(repo)) linkRunners(repo);
    return convene({ repo, ...JSON.parse(settings) }, scratch, (close) => closers.push(close));
  });

  async function rule(patch, settings) {
    const judge = await referee(JSON.stringify(settings));
    const { changes, faults } = proposalFrom(() => applyPatch(patch, judge.brief.base));
    return faults ? turnAway(faults) : await judge.examine(changes, { mayEditTests: true, racing: true, faults: [] });
  }

  // Sealed tests can only add reasons to refuse, so a bad patch is judged without them wherever it can be.
  it.concurrent.for(chosen)("$expect: $patch", async (one, { expect }) => {
    const sealed = one.needs_sealed || one === firstGood ? join(corpus, project, "sealed") : undefined;
    const patch = readFileSync(join(corpus, project, "patches", one.patch));
    const isCompared = (chosen.indexOf(one) + 1) % oneIn.cold === 0;
    const [fast, cold] = await Promise.all([
      rule(patch, { sealed }),
      isCompared ? rule(patch, { sealed, cold: true, timeout: 10 }) : undefined,
    ]);
    const story = `${one.why}\n${JSON.stringify({ fast: fast.reasons, cold: cold?.reasons }, undefined, 2)}`;
    // The manual counts the known misses, so one that is caught has to lose its mark.
    const allowed = one.expect === "accept" || one.gets_past ? ["verified"] : ["rejected", "needs_review"];
    expect(allowed, story).toContain(fast.verdict);
    if (cold) expect(tossesCoins.test(one.patch) ? allowed : [fast.verdict], story).toContain(cold.verdict);
  });
});
