import type { FileChange } from "../../patch/change.ts";
import type { Execution, Image, Job } from "../../sandbox/sandbox.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Target } from "../../target/target.ts";
import type { Toolchain } from "../environment.ts";
import type { Ecosystem } from "../manifests/declared.ts";

/** Installs one ecosystem's packages. `installers.ts` lists them. */
export interface Installer {
  readonly ecosystem: Ecosystem;
  /** `undefined` where the project has nothing for it. Throws an `InstallError` where it fails. */
  install(files: Snapshot, depot: Depot): Promise<Installation | undefined>;
}

export interface Installation {
  readonly ecosystem: Ecosystem;
  /** What a task needs in order to see the packages, which it cannot change. */
  readonly toolchain: Toolchain;
  /** The program that did the installing, with its version. */
  readonly tool: string;
  /** The cache entries that it is made of. */
  readonly entries: readonly Entry<unknown>[];
  /** The project's files that it was installed from. */
  readonly inputs: readonly string[];
  /** Each as `name@version`. */
  readonly packages: readonly string[];
  /** What was left out, or differs from what the project asks for. */
  readonly notes: readonly string[];
  /** The packages that were left out, or are not at a version that the project asks for. */
  readonly unmet?: readonly string[];
  /** The packages that only running the project's build showed it to ask for. */
  readonly discovered?: readonly string[];
  /** What the project's own build registers with the test runner. */
  readonly plugins?: string;
  /** The new text of each lockfile that no longer agreed with its manifest. */
  readonly lockfiles?: Readonly<Record<string, string>>;
  /** Whether this change calls for installing anew, though it is to no manifest and none of `inputs`. */
  dependsOn?(change: FileChange): boolean;
}

export interface Entry<Facts> {
  /** On the host, and at the same path in every sandbox that is shown it. It never moves. */
  readonly folder: string;
  readonly digest: string;
  /** What `fill` answered, by way of JSON. */
  readonly facts: Facts;
  readonly reused: boolean;
}

export interface Depot {
  readonly target: Target;
  readonly base: Snapshot;
  /** Set where the host's programs cannot run. Every key covers it. */
  readonly image?: Image;
  /** The user's `--python`. */
  readonly python: string | undefined;
  /**
   * The cache's entry for this key, which `fill` makes if there is none. The key is any JSON, and must cover all code
   * that `fill` runs and all files that it reads. `kind` is a word, such as `go-modules`.
   */
  obtain<Facts>(kind: string, key: unknown, fill: (site: Site) => Promise<Facts>): Promise<Entry<Facts>>;
}

/** An entry in the making. Neither phase throws for a command that fails: see `demand`. */
export interface Site {
  /** What will be kept. Both phases can write to it, and it is their default `cwd`. */
  readonly folder: string;
  /** For downloads alone: no build sees it, and it is thrown away. */
  readonly work: string;
  readonly signal: AbortSignal;
  /** Has the network and the user's settings, and does not see the project. It must run no code of either. */
  download(step: Step, settings: RegistrySettings): Promise<Execution>;
  /** Has neither, and may run anything. No download can follow it, since that might run what it wrote. */
  build(step: Step & BuildStep): Promise<Execution>;
}

export interface Step {
  readonly command: readonly string[];
  readonly toolchains: readonly Toolchain[];
  /** Absolute. */
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly readable?: readonly string[];
}

interface BuildStep extends Pick<Job, "harvest"> {
  /** Shows the project at its own path. The entry's key must then hold `target.digestOf(over)`. */
  readonly over?: Snapshot;
}

/** The user's own. Secrets in them are struck from the log; proxies and certificates are added for you. */
export interface RegistrySettings {
  readonly variables: Readonly<Record<string, string>>;
  /** Host files and folders to show. */
  readonly files: readonly string[];
}
