import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { policySchema } from "../../policy/policy.ts";
import { convene } from "../../referee/convene.ts";
import type { Referee } from "../../referee/referee.ts";
import type { Reproduced } from "../../referee/snippet/judge.ts";
import { casesAsJson, casesFile, snippetFile } from "../../runners/snippet/cases.ts";
import { snippetSuite } from "../../runners/snippet/suite.ts";
import { Workshop } from "../../runners/workshop.ts";
import { defaultLimits } from "../../sandbox/open.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { realPath, stateFolder } from "../../support/places.ts";
import type { Scratch } from "../../support/scratch.ts";
import { withText } from "../../target/snapshot.ts";
import { Target } from "../../target/target.ts";
import type { Source } from "./pin.ts";
import type { SnippetRun } from "./run.ts";

export const snippetPolicy = policySchema.parse({ editable_paths: [snippetFile] });

/** The snippet as a project of one file, with its cases as the tests: the form that every proposer knows. */
export class SnippetProject {
  readonly workshop: Workshop;
  readonly concealed: readonly string[];
  readonly #run: SnippetRun;
  readonly #issue: string;

  /** `sandbox` is for a proposer that is a program. */
  constructor(run: SnippetRun, original: Source, sandbox: Sandbox, scratch: Scratch) {
    const folder = scratch.folder();
    writeFileSync(join(folder, snippetFile), original.script);
    const concealed = [realPath(stateFolder()), run.bundle.folder];
    const target = new Target(folder, scratch);
    this.workshop = new Workshop({ target, sandbox, concealed, limits: defaultLimits, signal: run.signal });
    this.concealed = concealed;
    this.#run = run;
    this.#issue = [
      `${snippetFile} is a beginner's program. Make it work out what each case in ${casesFile} expects. It has no files, and only the common standard modules. Give the cause in words that a beginner knows.`,
      ...(original.notebook ? ["It is a notebook's cells: keep each `# %% cell` and `#magic` line as it is."] : []),
      run.request.reported_error ?? "",
    ].join("\n");
  }

  convene({ cases, before }: Reproduced): Promise<Referee> {
    const { target } = this.workshop;
    return convene({
      ...{ target, policy: snippetPolicy, issue: this.#issue, mustPass: cases.map(({ name }) => name), cold: false },
      ...{ allowPaths: [], sealedPath: undefined, artifact: snippetFile, sealedTests: undefined },
      base: target.workingTree.with([{ path: casesFile, after: withText(undefined, casesAsJson(cases)) }]),
      publicTests: { suite: snippetSuite(cases, before, this.#run.execute), overlay: [], timeoutMs: undefined },
    });
  }
}
