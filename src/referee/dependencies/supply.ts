import { asFailure, InstallError } from "../../environment/install/failure.ts";
import type { Installation } from "../../environment/install/installer.ts";
import { type InstallRecord, recordOf } from "../../environment/install/record.ts";
import { declaredPackages, ecosystemOf } from "../../environment/manifests/index.ts";
import { type FileChange, sameState } from "../../patch/change.ts";
import { formatPatch } from "../../patch/format.ts";
import { mergeRuns, type Suite, type SuiteRun, wholeFile } from "../../runners/runner.ts";
import type { Workshop } from "../../runners/workshop.ts";
import type { Layer } from "../../sandbox/sandbox.ts";
import type { SetupError } from "../../support/errors.ts";
import { listSome } from "../../support/text.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Reason } from "../reasons.ts";
import { isAllowed, refusalOf, screenDependencies } from "./screen.ts";

export type Install = (files: Snapshot) => Promise<Installation[]>;

/** A search may try thousands of candidates that each need a build. */
const mostRemembered = 16;

/** Gives each snapshot the packages that it asks for. Most ask for the base's. */
export class Supply {
  /** With the base's packages, or with none where those could not be installed. */
  readonly workshop: Workshop;
  readonly failure: InstallError | undefined;
  readonly #base: Snapshot;
  readonly allowed: readonly string[];
  readonly #install: Install;
  readonly #others = new Map<string, Promise<Workshop>>();

  static async open(bare: Workshop, base: Snapshot, allowed: readonly string[], install: Install): Promise<Supply> {
    return new Supply(bare, await install(base).catch(asFailure), base, allowed, install);
  }

  private constructor(
    bare: Workshop,
    installed: Installation[] | InstallError,
    base: Snapshot,
    allowed: readonly string[],
    install: Install,
  ) {
    this.failure = installed instanceof InstallError ? installed : undefined;
    this.workshop = installed instanceof InstallError ? bare : bare.with(installed);
    this.#base = base;
    this.allowed = allowed;
    this.#install = install;
  }

  get records(): InstallRecord[] {
    return this.workshop.installations.map(recordOf);
  }

  /** Whether these changes call for installing anew. */
  isMovedBy(changes: readonly FileChange[]): boolean {
    const { installations } = this.workshop;
    return changes.some(
      (change) =>
        ecosystemOf(change.path) ||
        installations.some(({ inputs, dependsOn }) => inputs.includes(change.path) || dependsOn?.(change)),
    );
  }

  /** Nothing is downloaded for a snapshot that the screen refuses. */
  async workshopFor(files: Snapshot): Promise<Workshop> {
    const changes = files
      .changedSince(this.#base)
      .map((path) => ({ path, before: this.#base.read(path), after: files.read(path) }))
      .filter(({ before, after }) => !sameState(before, after));
    if (!this.isMovedBy(changes)) {
      if (this.failure) throw this.failure;
      return this.workshop;
    }
    const [refusal] = screenDependencies(changes, this.#base, this.allowed);
    if (refusal) throw new InstallError(refusal.message, true);
    const key = formatPatch(changes).toString("latin1");
    const other = this.#others.getOrInsertComputed(key, async () => this.#workshopWith(await this.#install(files)));
    for (const oldest of [...this.#others.keys()].slice(0, -mostRemembered)) this.#others.delete(oldest);
    return await other;
  }

  /** Installs what a patch asks for, and says what speaks against that. */
  async vet(changes: readonly FileChange[]): Promise<{ findings: Reason[]; records?: InstallRecord[] }> {
    const workshop = await this.workshopFor(this.#base.with(changes)).catch(asFailure);
    if (workshop instanceof InstallError) {
      const isThePatch = workshop.isUnresolvable && !this.failure;
      return {
        findings: [isThePatch ? unresolvable(workshop.message) : { code: workshop.code, message: workshop.message }],
      };
    }
    if (workshop === this.workshop) return { findings: [] };
    const findings = workshop.installations.flatMap((installation) => this.#faultsOf(installation, changes));
    return { findings, records: workshop.installations.map(recordOf) };
  }

  /** How the files that the project's build makes differ with these changes. */
  async productsOf(changes: readonly FileChange[]): Promise<FileChange[]> {
    const workshop = await this.workshopFor(this.#base.with(changes)).catch(asFailure);
    if (workshop === this.workshop || workshop instanceof InstallError) return [];
    const madeIn = ({ installations }: Workshop): Layer =>
      new Map(installations.flatMap(({ toolchain }) => [...(toolchain.generated ?? [])]));
    const was = madeIn(this.workshop);
    return [...madeIn(workshop)]
      .map(([path, after]) => ({ path, before: was.get(path), after }))
      .filter(({ before, after }) => !sameState(before, after));
  }

  /** A suite that runs each snapshot with its own packages. `detect` gives the suite for one workshop. */
  following(suite: Suite, detectedWith: Workshop, detect: (workshop: Workshop) => Suite | undefined): Suite {
    const suites = new WeakMap<Workshop, Suite>();
    return {
      ...suite,
      run: async (files, request) => {
        const workshop = await this.workshopFor(files).catch(asFailure);
        if (workshop instanceof InstallError) return runThatNeverWas(workshop);
        if (workshop === detectedWith) return await suite.run(files, request);
        const own = suites.getOrInsertComputed(workshop, () => detect(workshop) ?? suite);
        // A process started ahead would outlive the one candidate that it could serve.
        return await own.run(files, { ...request, warm: undefined });
      },
    };
  }

  #workshopWith(installed: readonly Installation[]): Workshop {
    const digestsOf = (some: readonly Installation[]): string =>
      some.flatMap(({ entries }) => entries.map(({ digest }) => digest)).join();
    const isAsBase = !this.failure && digestsOf(installed) === digestsOf(this.workshop.installations);
    const hasLock = installed.some(({ lockfiles = {} }) => Object.keys(lockfiles).length > 0);
    return isAsBase && !hasLock ? this.workshop : this.workshop.with(installed);
  }

  #faultsOf(
    { ecosystem, inputs, discovered = [], unmet = [], plugins }: Installation,
    changes: readonly FileChange[],
  ): Reason[] {
    const before = this.workshop.installations.find((one) => one.ecosystem === ecosystem);
    const declared = discovered.length > 0 ? declaredPackages(this.#base).map(({ name }) => name) : [];
    const known = new Set([...declared, ...(before?.discovered ?? [])]);
    const file = inputs.find((input) => changes.some(({ path }) => path === input)) ?? changes[0]?.path ?? "";
    const added = discovered.filter((name) => !known.has(name) && !isAllowed({ ecosystem, name }, this.allowed));
    const lost = before ? unmet.filter((name) => !before.unmet?.includes(name)) : [];
    const rewriting = changes.filter(({ path }) => inputs.includes(path) && /\.(patch|diff|tgz|tar\.gz)$/.test(path));
    return [
      ...rewriting.map(({ path }) => reconfigured(path, "it changes the code of an installed package")),
      ...((plugins ?? "") === (before?.plugins ?? "")
        ? []
        : [reconfigured(file, "the build now registers other plugins")]),
      ...screenDependencies(changes, this.#base, this.allowed, inputs),
      ...added.map((name) => refusalOf({ name, file }, false)),
      ...(lost.length > 0 ? [unresolvable(`${listSome(lost)} cannot be had as it asks.`)] : []),
    ];
  }
}

export function reconfigured(file: string, how: string): Reason {
  return { code: "runner_config_changed", file, message: `${file} affects how the tests run: ${how}.` };
}

function unresolvable(why: string): Reason {
  return { code: "dependencies_unresolvable", message: `With the patch, the dependencies no longer install. ${why}` };
}

/** Stands for the run of a snapshot whose tests could not be started. */
export function runThatNeverWas({ message }: SetupError): SuiteRun {
  return mergeRuns([
    { results: [{ ...wholeFile("dependencies", "", "group"), outcome: "failed", message, durationMs: 0 }] },
  ]);
}
