import type { Readable } from "node:stream";
import type { FileState } from "../patch/change.ts";

export interface Limits {
  readonly timeoutMs: number;
  readonly outputBytes: number;
  readonly memoryBytes: number;
  readonly processes: number;
  readonly diskBytes: number;
}

/** Files to lay over a folder, by relative path. `undefined` takes a file or a whole folder away. */
export type Layer = ReadonlyMap<string, FileState | undefined>;

/** What a finished command left behind. Valid only during `Job.harvest`. */
export interface Workspace {
  /** The folder as the command last saw it. */
  readonly merged: string;
  /** A folder of the same shape that holds at least every path written to. */
  readonly written: string;
}

/** A host folder to show beside or inside the project. It covers what is at `path`, and no harvest sees it. */
export interface Mount {
  readonly source: string;
  /** Absolute. It need not exist, unless it lies in a folder that is shown read-only. */
  readonly path: string;
  /**
   * `writable` writes through to the host, outside the disk limit. `throwaway` gives the job a layer of its own,
   * within that limit. A nursery and its forks get every mount `read-only`.
   */
  readonly mode: "read-only" | "writable" | "throwaway";
}

export interface Job {
  /** The host folder to show at its own path, under `layer`. Writes to it are thrown away. */
  readonly root: string;
  readonly layer: Layer;
  readonly cwd: string;
  readonly command: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly input?: string | Readable;
  /** Host paths to show read-only, beside the system's own programs and libraries. */
  readonly readable: readonly string[];
  /** Host paths to keep out of sight even where they lie below a readable one. */
  readonly concealed: readonly string[];
  readonly mounts?: readonly Mount[];
  readonly network?: boolean;
  readonly limits: Limits;
  /** Ends the job as `stopped`. */
  readonly signal?: AbortSignal;
  /** Gets each line that the command writes to file descriptor 3. */
  readonly onReport?: (line: string) => void;
  /** Called once every process is dead. */
  readonly harvest?: (workspace: Workspace) => void;
  /** The same, for each `throwaway` mount, by its path. */
  readonly harvestMount?: (path: string, workspace: Workspace) => void;
}

export type LimitHit = "timeout" | "output_limit" | "memory_limit" | "process_limit" | "disk_limit";
export type Ending = "exited" | "stopped" | LimitHit;

export interface Execution {
  readonly command: readonly string[];
  readonly ending: Ending;
  readonly exitCode: number | null;
  readonly durationMs: number;
  /** The start and the end of stdout and stderr. */
  readonly log: string;
  /** Programs still running after the command ended. They were killed. */
  readonly stragglers: readonly string[];
  /** Whether a process outlived the kill. */
  readonly leaked: boolean;
  /** Whether it was computing, and not waiting, when we ended it. */
  readonly wasBusy: boolean;
  /** Set where it was a fork of `command`, which was already running. */
  readonly isForked?: true;
}

export interface NurseryJob extends Job {
  /** One line to start on, and one to get ready with. */
  readonly input: string;
  readonly finalInput: Promise<string>;
  /** The project's folders, in which a fork must be able to write. */
  readonly folders: readonly string[];
}

export interface ForkedJob extends Pick<Job, "signal" | "onReport"> {
  /** One line. */
  readonly input: string;
  readonly timeoutMs: number;
}

/** A sandboxed server that forks for each job. A fork has its own namespaces and layer, and the server's limits. */
export interface Nursery {
  /** What the server said when it was ready. */
  readonly greeting: string;
  /** `undefined` where the server failed, which says nothing about the job. */
  run(job: ForkedJob): Promise<Execution | undefined>;
}

export interface Server {
  /** `undefined` where the command ends without getting ready. */
  readonly ready: Promise<Nursery | undefined>;
  readonly closed: Promise<Execution>;
}

/** What the sandbox really delivers; it goes into the evidence as it is. */
export interface Isolation {
  readonly sandbox: "bubblewrap" | "container" | "none";
  readonly version: string | null;
  readonly filesystem: string;
  readonly network: string;
  readonly limits: readonly string[];
  readonly container?: {
    readonly engine: string;
    readonly runtime: string;
    readonly rootless: boolean;
    readonly kernel: string;
    /** Whether the kernel holds memory and tasks to a ceiling, behind our own readings. */
    readonly cgroups: boolean;
    /** `null` where the host's own system is shown. */
    readonly image: string | null;
  };
}

/** A container image whose toolchains take the place of the host's. */
export interface Image {
  readonly name: string;
  readonly id: string;
  /** Where it has each of the usual programs, such as `python3` and `node`. */
  readonly programs: Readonly<Record<string, string>>;
  /** By the same names, such as `3.12.4`. */
  readonly versions: Readonly<Record<string, string>>;
}

export interface Wishes {
  readonly image?: string;
  /** The project's folder, by which an image is chosen where one is needed and none is named. */
  readonly folder?: string;
}

export interface Sandbox {
  readonly isolation: Isolation;
  readonly image?: Image;
  /** Why each better way to isolate was not taken. */
  readonly passedOver?: readonly string[];
  /** Throws a `SetupError` where the sandbox itself could not start. */
  run(job: Job): Promise<Execution>;
  /** For up to `width` jobs at once. */
  openNursery?(job: NurseryJob, width: number): Server;
}

export const homeInside = "/tmp/home";
