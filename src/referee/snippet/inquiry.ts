import { type Case, comparable, quoted, runCase, stepsLike } from "../../runners/snippet/cases.ts";
import type { Outcome } from "../../runners/snippet/outcome.ts";
import type { Execute } from "../../runners/snippet/runtime.ts";
import { remembered, withoutEach } from "../../support/collections.ts";
import { type Replacement, replaceNodes } from "../../syntax/walk.ts";
import type { Reason } from "../reasons.ts";
import { type Lever, leversFor, spoilings, spread } from "./levers.ts";
import type { Lineage } from "./lineage.ts";
import { atomsIn, isNeutral, type Token } from "./tokens.ts";
import { answersAmong, atomsOf, boundsIn, keyOnInput } from "./vocabulary.ts";

export interface Fixed {
  readonly testCase: Case;
  readonly after: Outcome;
}

export interface Suspect {
  readonly original: string;
  readonly candidate: string;
  readonly cases: readonly Case[];
  /** The cases that the original fails and the candidate passes. */
  readonly fixed: readonly Fixed[];
  readonly execute: Execute;
}

const mostLiterals = 24;

export function readsInput({ kind, text }: Token): boolean {
  return kind === "name" && /^(input|stdin)$/.test(text);
}

export async function someOf<T>(items: readonly T[], test: (item: T) => Promise<boolean>): Promise<boolean> {
  for (const item of items) if (await test(item)) return true;
  return false;
}

/** Experiments on one case. */
export class Inquiry {
  readonly #suspect: Suspect;
  readonly #lineage: Lineage;
  readonly #fixed: Fixed;
  readonly #levers: readonly Lever[];
  readonly #pull = remembered((lever: Lever) => this.#run(lever));

  constructor(suspect: Suspect, lineage: Lineage, fixed: Fixed) {
    this.#suspect = suspect;
    this.#lineage = lineage;
    this.#fixed = fixed;
    this.#levers = leversFor(lineage, fixed.testCase);
  }

  /** Whether anything makes it give another answer: one that no case expects, or one in the original's own words. */
  responds(): Promise<boolean> {
    const { testCase, after } = this.#fixed;
    const { dropsLogic, original } = this.#lineage;
    const own = atomsOf(original.filter(({ kind }) => kind === "string"));
    const shown = comparable(after.stdout).split("\n");
    const known = new Set(shown);
    // With the logic gone, only input that no case has can tell a rule from a table.
    const goesByInput = dropsLogic && testCase.stdin.trim() !== "" && original.some(readsInput);
    const isUnseen = ({ stdin }: Lever): boolean =>
      stdin !== undefined && this.#suspect.cases.every((other) => other.stdin.trim() !== stdin.trim());
    return someOf(goesByInput ? this.#levers.filter(isUnseen) : this.#levers, async (lever) => {
      const { error, stdout } = await this.#pull(lever);
      const lines = comparable(stdout).split("\n");
      const isOther =
        (goesByInput ? lines.length > shown.length : lines.length !== shown.length && stdout.trim() !== "") ||
        lines.some((line) => line !== "" && !known.has(line));
      const isOwn = atomsIn(stdout).every((atom) => own.has(atom) || isNeutral(atom));
      return !error && isOther && (isOwn || this.#isNovel(stdout));
    });
  }

  /** An added literal that singles this case out, or that supplies an answer in which the data has no part. */
  async findPlanted(): Promise<Reason | undefined> {
    const { name, stdin } = this.#fixed.testCase;
    const doubt = ({ start }: Token, what: string): Reason => ({
      code: "special_cased",
      test: name,
      line: this.#suspect.candidate.slice(0, start).split("\n").length,
      message: `${what}, so it may be right for that case alone.`,
    });
    const key = keyOnInput(this.#lineage, stdin);
    if (key) return doubt(key, `The candidate looks for ${quoted(key.text)}, the very input of ${quoted(name)}`);
    const bounds = boundsIn(this.#lineage.candidate);
    const literals = this.#lineage.addedLiterals.filter((token) => !isNeutral(token.text) && !bounds.has(token));
    const shown = literals.filter(({ text }) => this.#fixed.after.stdout.includes(text));
    for (const literal of new Set([...spread(shown, mostLiterals), ...spread(literals, mostLiterals)])) {
      const answer = await this.#suppliedBy(literal);
      if (answer)
        return doubt(
          literal,
          `In ${quoted(name)}, ${quoted(answer)} comes from a constant that the candidate adds, and not from the data`,
        );
    }
    return undefined;
  }

  async #suppliedBy(literal: Token): Promise<string | undefined> {
    const spoiled = await this.#spoil(literal);
    if (!spoiled) return undefined;
    const answers = this.#answersLost(literal, spoiled.outcome);
    const isEarned = async (lever: Lever): Promise<boolean> => {
      const { error, stdout } = await this.#pull(lever);
      const lost = new Set(this.#missingFrom(stdout));
      if (error || !this.#isNovel(stdout) || !answers.some((answer) => lost.has(answer))) return false;
      // The lever may only have led round the literal.
      const both = await this.#run(lever, spoiled.edit);
      return both.stdout !== stdout;
    };
    return answers.length > 0 && !(await someOf(this.#levers, isEarned)) ? answers[0] : undefined;
  }

  /** A change to the literal that shows in the output, and if possible without an error. */
  async #spoil(literal: Token): Promise<{ edit: Replacement; outcome: Outcome } | undefined> {
    let fatal: { edit: Replacement; outcome: Outcome } | undefined;
    for (const edit of spoilings(literal)) {
      const outcome = await this.#run({}, edit);
      if (outcome.stdout === this.#fixed.after.stdout) continue;
      if (!outcome.error) return { edit, outcome };
      fatal ??= { edit, outcome };
    }
    return fatal;
  }

  /** An error loses all that follows, and only the first of that can be laid to the literal. */
  #answersLost(literal: Token, { stdout, error }: Outcome): string[] {
    const { testCase, after } = this.#fixed;
    const answers = answersAmong(this.#missingFrom(stdout), literal, this.#lineage, testCase);
    if (!error) return answers;
    const [lines, known] = [after.stdout.slice(stdout.length).split("\n"), new Set(answers)];
    return lines.map((line) => atomsIn(line).filter((atom) => known.has(atom))).find(({ length }) => length) ?? [];
  }

  /** The numbers and words of the expected output that this one has fewer of. */
  #missingFrom(stdout: string): string[] {
    return withoutEach(atomsIn(this.#fixed.after.stdout), atomsIn(stdout));
  }

  #isNovel(stdout: string): boolean {
    return this.#suspect.cases.every(({ expected = "" }) => comparable(expected) !== comparable(stdout));
  }

  #run({ edit, ...input }: Lever, spoiling?: Replacement): Promise<Outcome> {
    const { candidate, execute } = this.#suspect;
    const code = replaceNodes(candidate, [edit ?? [], spoiling ?? []].flat());
    return runCase(execute, code, { ...this.#fixed.testCase, ...input }, { steps: stepsLike(this.#fixed.after) });
  }
}
