import type { FileChange } from "../../patch/change.ts";
import type { Proposer } from "../../proposers/proposer.ts";
import { prepareProposer } from "../../proposers/providers.ts";
import { race } from "../../proposers/race.ts";
import { chooseSources } from "../../proposers/sources.ts";
import type { ExamineOptions } from "../../referee/examination.ts";
import { isSettled, type Reason } from "../../referee/reasons.ts";
import type { Referee } from "../../referee/referee.ts";
import { type Ruling, turnAway } from "../../referee/ruling.ts";
import { failingIn, hear, nothingBroken, type Reproduced } from "../../referee/snippet/judge.ts";
import { snippetFile } from "../../runners/snippet/cases.ts";
import { limits } from "../../runners/snippet/limits.ts";
import type { SnippetRuntime } from "../../runners/snippet/runtime.ts";
import { directSandbox } from "../../sandbox/direct.ts";
import { openSandbox } from "../../sandbox/open.ts";
import { type Budget, settleBudget } from "../../search/budget.ts";
import { type Candidate, select } from "../../search/candidate.ts";
import { Court } from "../../search/court.ts";
import { searchInRounds } from "../../search/rounds.ts";
import { Scratch } from "../../support/scratch.ts";
import { mebibyte } from "../../support/units.ts";
import { whyNoneWasSelected } from "../repair.ts";
import { writeCases } from "./model-cases.ts";
import type { Source } from "./pin.ts";
import { SnippetProject, snippetPolicy } from "./project.ts";
import type { Focus, SnippetRun } from "./run.ts";

const byteLimits = { maxCandidateBytes: 2 * limits.sourceBytes, maxTotalCandidateBytes: 16 * mebibyte };
/** The search costs nothing, and offers one edit in a round. */
const searchAttempts = 10;

/** Checks the options at once, so that a mistake shows before anything runs. The failure comes later. */
export async function prepareRepair(
  run: SnippetRun,
  original: Source,
  runtime: SnippetRuntime,
): Promise<(base: Reproduced) => Promise<readonly Reason[]>> {
  const { request } = run;
  const endsAt = request.maxWallSeconds && performance.now() + request.maxWallSeconds * 1000;
  const { sources, chosenBy, isFallback } = chooseSources(request);
  const providers = sources.map((source) => ("provider" in source ? source.provider : "command"));
  const attempts = providers.every((name) => name === "search") ? searchAttempts : snippetPolicy.max_attempts;
  const budget = settleBudget(request, attempts, sources.length);
  const makers = await Promise.all(sources.map((source) => prepareProposer(source, request)));

  return async (given) => {
    const isExpectant = given.cases.some(({ expected }) => expected !== undefined);
    if (isExpectant && failingIn(given).length === 0) return [nothingBroken(given)];
    const scratch = new Scratch();
    let project: SnippetProject | undefined;
    try {
      const isConfined = providers.includes("command") && !runtime.skipsSandbox;
      const sandbox = isConfined ? await openSandbox("auto", scratch) : directSandbox(scratch);
      project = new SnippetProject(run, original, sandbox, scratch);
      const { workshop, concealed } = project;
      const entrantsFor = (referee: Referee): Proposer[] =>
        makers.map((make) => make({ referee, workshop, concealed, endsAt, purse: budget.purse, ...byteLimits }));
      let referee = await project.convene(given);
      const entrants = entrantsFor(referee);
      let proposer = race(entrants);
      run.search = { proposer, budget };
      if (isFallback)
        run.notes.push("No provider was named, so patchwarden searched for a small edit itself, with no model.");
      if (chosenBy) run.notes.push(`No provider was named, so ${chosenBy} chose ${proposer.name}.`);
      for (const { name, model, destination = null } of entrants)
        run.emit({ type: "proposer_chosen", provider: name, model, destination, chosenBy });

      const { adviser } = proposer;
      const { signal, deadline, emit } = run;
      const written =
        !isExpectant && adviser && (await writeCases(run, { referee, adviser, signal, deadline, emit }, given));
      if (written) {
        Object.assign(run, { base: written, hasModelCases: true });
        referee = await project.convene(written);
        proposer = race(entrantsFor(referee));
      }
      const base = written || given;
      return whyNotToAsk(base) ?? (await askInRounds(run, { original, base, referee, proposer, budget }));
    } finally {
      await project?.workshop.close();
      scratch.remove();
    }
  };
}

function whyNotToAsk(base: Reproduced): Reason[] | undefined {
  const failing = failingIn(base);
  if (failing.length === 0) return [nothingBroken(base)];
  // The one way to end that error would be to stop reading.
  const lacksInput = failing.every(
    ({ testCase, outcome }) => testCase.expected === undefined && outcome.error?.type === "EOFError",
  );
  const message =
    "The program waits for input, so its bug has not been seen. Give a case with its stdin and expected_stdout.";
  return lacksInput ? [{ code: "no_expected_output", message }] : undefined;
}

interface Round {
  readonly original: Source;
  readonly base: Reproduced;
  readonly referee: Referee;
  readonly proposer: Proposer;
  readonly budget: Budget;
}

async function askInRounds(run: SnippetRun, { original, base, ...search }: Round): Promise<readonly Reason[]> {
  const { signal, deadline, emit } = run;
  const heard = new Map<Ruling, Omit<Focus, "candidate">>();
  const examine = async (changes: readonly FileChange[], { faults, onStep }: ExamineOptions): Promise<Ruling> => {
    const script = changes.find(({ path }) => path === snippetFile)?.after?.content.toString();
    const text = script !== undefined && changes.length === 1 ? original.with(script) : undefined;
    if (isSettled(faults)) return turnAway(faults);
    if (script === undefined || text === undefined) {
      const message = `A fix changes ${snippetFile} alone${original.notebook ? ", keeps its `# %% cell` lines, and adds no Python to a cell that is all `#magic`" : ""}.`;
      return turnAway([{ code: "outside_editable_allowlist", message }]);
    }
    onStep?.("public_tests");
    const { ruling, after } = await hear(base, original.programOf(script), run.execute, faults);
    if (ruling.verdict !== "rejected") heard.set(ruling, { after, text });
    return ruling;
  };
  const rules = { mayEditTests: false, racing: true, workers: search.budget.workers };
  const court = new Court({ ...byteLimits, ...rules, referee: search.referee, examine, deadline, emit });
  const isUnproven = ({ ruling }: Candidate): boolean => ruling.verdict === "unproven";
  const stop = await searchInRounds({ ...search, court, signal, deadline, emit, isEnough: isUnproven }).finally(() => {
    run.candidates = court.candidates;
  });
  const { candidates } = court;
  const candidate = select(candidates) ?? candidates.find(isUnproven) ?? (await court.firstDoubtful());
  const found = candidate && heard.get(candidate.ruling);
  run.focus = candidate && found && { candidate, ...found };
  return stop ? await whyNoneWasSelected(stop, court) : (candidate?.ruling.reasons ?? []);
}
