import { onTestFinished } from "vitest";
import { runOptions } from "../../src/operations/options.ts";
import { pin } from "../../src/operations/pin.ts";
import { chooseTests } from "../../src/operations/test-sets.ts";
import { Referee } from "../../src/referee/referee.ts";
import { Workshop } from "../../src/runners/workshop.ts";
import { bubblewrapSandbox } from "../../src/sandbox/bubblewrap.ts";
import { defaultLimits } from "../../src/sandbox/open.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { Target } from "../../src/target/target.ts";
import { folderWith } from "../support/project.ts";

/** A referee that has run the base of a project of these files. */
export function refereeFor(files: Record<string, string>, settings: { timeout?: number } = {}): Promise<Referee> {
  const options = runOptions.parse({ ...settings, repo: folderWith(files) });
  const scratch = new Scratch();
  const target = new Target(options.repo, scratch);
  const workshop = new Workshop({
    target,
    python: options.python,
    sandbox: bubblewrapSandbox(),
    limits: defaultLimits,
    concealed: [],
    signal: new AbortController().signal,
  });
  onTestFinished(async () => {
    await workshop.close();
    scratch.remove();
  });
  const pinned = pin(target, options, false);
  const tests = chooseTests(pinned, options, workshop);
  return Referee.convene({
    ...pinned,
    ...tests,
    mustPass: [],
    issue: undefined,
    allowPaths: [],
    sealedPath: undefined,
  });
}
