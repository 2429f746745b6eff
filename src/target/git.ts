import { spawnSync } from "node:child_process";
import { SetupError } from "../support/errors.ts";
import { findProgram } from "../support/places.ts";
import { lastLines } from "../support/text.ts";
import { gibibyte } from "../support/units.ts";

export type Setting = readonly [key: string, value: string];

export function gitProgram(): string {
  const git = findProgram("git");
  if (git) return git;
  throw new SetupError("target_unusable", "patchwarden needs git, which is not on PATH. Install git.");
}

/** Settings that outrank every file of git's, as environment variables. */
export function asVariables(settings: readonly Setting[]): Record<string, string> {
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(settings.length) };
}

/** Read-only git. It writes nothing, not even the index, and runs no program that a repository's settings name. */
export class Git {
  readonly #cwd: string;
  readonly #options: readonly string[];
  readonly #settings: Setting[] = [["core.fsmonitor", "false"]];

  constructor(cwd: string, options: readonly string[] = []) {
    this.#cwd = cwd;
    this.#options = ["-c", "safe.directory=*", "--no-replace-objects", ...options];
  }

  /**
   * Needed before any command that compares the working tree. The user's own filters stay on, but for
   * Git LFS, which writes to the repository and runs the extensions that its settings name.
   */
  disarmFilters(): void {
    const found = this.#spawn(["config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."]);
    for (const [, scope, key = ""] of found.stdout.toString().matchAll(/([^\0]+)\0([^\0]+)\0/g)) {
      const isUsers = scope === "global" || scope === "system";
      if (!isUsers || key.startsWith("filter.lfs.")) this.#settings.push([key, ""]);
    }
  }

  bytes(args: readonly string[], input?: string): Buffer {
    const { status, stdout, stderr } = this.#spawn(args, input);
    if (status === 0) return stdout;
    throw new SetupError("target_unusable", `\`git ${args[0]}\` failed in ${this.#cwd}: ${lastLines(`${stderr}`)}`);
  }

  /** The NUL-ended entries of a command given `-z`. */
  entries(args: readonly string[]): string[] {
    return this.bytes(args).toString().split("\0").slice(0, -1);
  }

  /** The answer to a question to which git may say no. */
  ask(args: readonly string[], input?: string): string | undefined {
    const { status, stdout } = this.#spawn(args, input);
    return status === 0 ? stdout.toString().replace(/\n$/, "") : undefined;
  }

  commitOf(revision: string): string | undefined {
    return this.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);
  }

  blobs(ids: readonly string[]): Buffer[] {
    if (ids.length === 0) return [];
    const batch = this.bytes(["cat-file", "--batch"], ids.map((id) => `${id}\n`).join(""));
    let at = 0;
    return ids.map((id) => {
      const start = batch.indexOf("\n", at) + 1;
      const size = Number(batch.toString("latin1", at, start).split(" ")[2]);
      if (Number.isNaN(size))
        throw new SetupError("target_unusable", `Git lacks object ${id}. Fetch the base in full.`);
      at = start + size + 1;
      return batch.subarray(start, start + size);
    });
  }

  #spawn(args: readonly string[], input?: string): { status: number | null; stdout: Buffer; stderr: Buffer } {
    // A git hook that calls us has GIT_DIR and its like set for some other repository.
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^GIT_(?!CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))/.test(name),
    );
    const env = {
      ...Object.fromEntries(inherited),
      ...asVariables(this.#settings),
      GIT_OPTIONAL_LOCKS: "0",
      GIT_NO_LAZY_FETCH: "1",
      GIT_ALLOW_PROTOCOL: "",
    };
    // Detached, so that Ctrl-C reaches us alone and we end the run in order.
    const options = { cwd: this.#cwd, env, input, maxBuffer: 2 * gibibyte, detached: process.platform !== "win32" };
    const ended = spawnSync(gitProgram(), [...this.#options, ...args], options);
    // A git that was killed, or never started, has not said no.
    if (ended.status !== null) return ended;
    const why = ended.error?.message ?? `it was ended by ${ended.signal}`;
    throw new SetupError("target_unusable", `\`git ${args[0]}\` did not finish in ${this.#cwd}: ${why}. Run again.`);
  }
}
