import { join } from "node:path";
import { once, remembered, unique } from "../../support/collections.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { type RunRequest, type SuiteRun, wholeFile } from "../runner.ts";
import { type ShimProcess, ShimRun } from "../shim-process.ts";
import { shimFolder } from "../task.ts";
import type { Workshop } from "../workshop.ts";
import { Bytecode } from "./bytecode.ts";
import { ForkServer } from "./fork-server.ts";
import { couldTellForksApart, mostModulesRead, setsUpItsProcess } from "./forking.ts";
import { importRoots } from "./settings.ts";

/** Runs a project's pytest. A whole run is always cold; a part of the suite may start from what the base's runs left. */
export class PytestRuns {
  readonly #base: Snapshot;
  readonly #workshop: Workshop;
  readonly #doctestFiles: readonly string[];
  readonly #bytecode: Bytecode;
  readonly #server: ForkServer;
  /** What the base's latest cold run imported. That is a run of its failing tests, where it has any. */
  #libraries: readonly string[] = [];

  constructor(base: Snapshot, workshop: Workshop, doctestFiles: readonly string[]) {
    this.#base = base;
    this.#workshop = workshop;
    this.#doctestFiles = doctestFiles;
    this.#bytecode = new Bytecode(base, workshop.target.repository.prefix);
    this.#server = new ForkServer(base, workshop, this.#process(base, doctestFiles), () => ({
      libraries: this.#libraries,
      bytecode: this.#bytecode.over(base),
    }));
  }

  warmUp(forMany: boolean): void {
    if (this.#workshop.keepsWarm && (forMany || this.#modules().length <= mostModulesRead)) void this.#server.start();
  }

  async run(files: Snapshot, request: RunRequest): Promise<SuiteRun> {
    const { selection, forceFiles } = request;
    const { keepsWarm } = this.#workshop;
    const isBase = keepsWarm && !request.probe && files.changedSince(this.#base).length === 0;
    const isPart = keepsWarm && selection !== undefined;
    const run = await new ShimRun(this.#workshop, files, request).of([
      {
        ...this.#process(files, forceFiles ? (selection?.files ?? []) : this.#doctestFiles),
        ...(isBase && { harvest: (workspace) => this.#bytecode.harvest(workspace) }),
        ...(isPart && { overlay: this.#bytecode.over(files) }),
        ...(keepsWarm && (await this.#mayFork(files, request)) && { standby: this.#server }),
      },
    ]);
    if (isBase && run.importedForeign.length > 0) this.#libraries = run.importedForeign;
    return run;
  }

  async #mayFork(files: Snapshot, { warm, forceFiles, watched, selection }: RunRequest): Promise<boolean> {
    if (!warm || forceFiles || setsUpItsProcess(files, watched, selection?.files ?? [])) return false;
    return warm === true || !(await this.#couldTellForksApart(files));
  }

  async #couldTellForksApart(files: Snapshot): Promise<boolean> {
    const paths = unique([...this.#modules(), ...files.changedSince(this.#base)]);
    if (paths.length > mostModulesRead) return true;
    for (const path of paths) if (await this.#tellsForksApart(files.text(path))) return true;
    return false;
  }

  readonly #tellsForksApart = remembered(couldTellForksApart);
  readonly #modules = once(() => [...this.#base.paths].filter((path) => path.endsWith(".py")));
  readonly #extras = once(() => ({ importRoots: importRoots(this.#base) }));

  #process(files: Snapshot, named: readonly string[]): ShimProcess {
    const [python, shim] = [this.#workshop.python(), shimFolder("pytest")];
    return {
      name: wholeFile("pytest", "", "group"),
      command: [
        python.executable,
        join(shim, "main.py"),
        ...(this.#doctestFiles.length > 0 ? ["--doctest-modules"] : []),
        ...named.filter((path) => files.has(path)).map((path) => `./${path}`),
      ],
      toolchains: [python, this.#workshop.node()],
      readable: [shim],
      extras: this.#extras(),
    };
  }
}
