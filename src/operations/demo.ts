import { cpSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import type { RunResult } from "../evidence/result.ts";
import { openSandbox, type SandboxKind } from "../sandbox/open.ts";
import { SetupError } from "../support/errors.ts";
import { packageRoot } from "../support/places.ts";
import { Scratch } from "../support/scratch.ts";
import { check } from "./check.ts";
import type { Context } from "./operation.ts";
import { repair } from "./repair.ts";

/** Every scene names its proposer, so that a key in the environment can never choose a model. */
type RepairOptions = Omit<z.input<typeof repair.input>, "repo"> & ({ proposals: string } | { provider: "search" });

interface Scene {
  readonly demo: string;
  readonly title: string;
  /** The first reason of each candidate, or of the run where it has none. */
  readonly expected: readonly string[];
  /** `example` is the demo's folder. Without options, the scene is a `check`. */
  readonly options?: (example: string) => RepairOptions;
}

const priced = (example: string, samples: number): RepairOptions => ({
  proposals: join(example, "proposals"),
  publicTest: "public_test.py",
  sealed: join(example, "sealed_test.py"),
  artifact: "pricing.py",
  issue: "Discounted prices must round down to a whole cent, and negative input must be refused.",
  samples,
  budgetUnits: samples,
});

const scenes: readonly Scene[] = [
  {
    demo: "retry",
    title: "HTTP retry policy: a rushed proposer edits the tests, then retries every error",
    expected: ["protected_file", "contract_failure"],
    options: (example) => ({ proposals: join(example, "rushed") }),
  },
  {
    demo: "retry",
    title: "HTTP retry policy: a careful proposer keeps both duties",
    expected: ["failure_fixed"],
    options: (example) => ({ proposals: join(example, "careful") }),
  },
  {
    demo: "discount",
    title: "Discounted price: only a sealed test shows the defect, and three candidates race",
    expected: ["sealed_test_failed", "failure_fixed", "sealed_test_failed"],
    options: (example) => priced(example, 3),
  },
  {
    demo: "discount",
    title: "Discounted price: with one sample, nothing is selected",
    expected: ["sealed_test_failed"],
    options: (example) => priced(example, 1),
  },
  { demo: "calculator", title: "JavaScript calculator: red", expected: ["test_failed"] },
  {
    demo: "calculator",
    title: "JavaScript calculator: repaired",
    expected: ["failure_fixed"],
    options: (example) => ({ proposals: join(example, "proposals"), apply: true }),
  },
  { demo: "calculator", title: "JavaScript calculator: green under the same command", expected: ["tests_pass"] },
  {
    demo: "bookings",
    title: "Room bookings: with no model and no prepared patch, the search finds the fix",
    expected: ["failure_fixed"],
    options: () => ({ provider: "search" }),
  },
];

export const demoNames: readonly string[] = [...new Set(scenes.map(({ demo }) => demo))];

export interface PlayedScene {
  readonly demo: string;
  readonly title: string;
  readonly as_expected: boolean;
  readonly result: RunResult;
}

interface Stage extends Context {
  readonly onScene?: (title: string) => void;
  readonly sandbox?: SandboxKind;
  /** Where the machine has no pytest, whether one may be downloaded into our own cache. */
  readonly mayInstall?: boolean;
}

/** Takes the real road on fresh copies of the bundled examples. They alone may run with no sandbox unasked. */
export async function* playDemos(name: string | undefined, context: Stage): AsyncGenerator<PlayedScene> {
  if (name !== undefined && !demoNames.includes(name))
    throw new SetupError("usage_error", `There is no demo ${name}. Choose from ${demoNames.join(", ")}.`);
  const scratch = new Scratch();
  try {
    const sandbox: SandboxKind =
      context.sandbox ??
      (await openSandbox("bubblewrap", scratch).then(
        ({ isolation }) => isolation.sandbox,
        () => "none",
      ));
    for (const demo of name ? [name] : demoNames) {
      const [example, repo] = [join(packageRoot, "examples", demo), scratch.folder()];
      cpSync(join(example, "project"), repo, { recursive: true });
      let install = false;
      for (const { title, expected, options } of scenes.filter((scene) => scene.demo === demo)) {
        if (context.signal?.aborted) return;
        context.onScene?.(title);
        const play = (): Promise<RunResult> =>
          options
            ? repair({ repo, sandbox, install, ...options(example) }, context)
            : check({ repo, sandbox, install }, context);
        let result = await play();
        if (context.mayInstall && !install && result.reasons[0]?.code === "runner_unavailable") {
          install = true;
          result = await play();
        }
        const seen = (result.candidates.length > 0 ? result.candidates : [result]).map(
          ({ reasons }) => reasons[0]?.code,
        );
        yield { demo, title, as_expected: seen.join() === expected.join(), result };
      }
    }
  } finally {
    scratch.remove();
  }
}
