import type { Snapshot } from "../../target/snapshot.ts";
import type { Word } from "./calls.ts";
import type { Command } from "./scripts.ts";

/** One start of a test runner that the project's scripts ask for. */
export interface Invocation {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  /** For Node itself. */
  readonly flags: readonly string[];
  /** The package whose program it is, or a file of the project's. */
  readonly program: string;
  readonly args: readonly Word[];
}

/** What sets one of the runners that start from `npm test` apart. Its shim lies in the folder of its name. */
export interface Framework {
  readonly name: string;
  /** The packages that bring it, the usual one first. */
  readonly packages: readonly string[];
  /** Other names of its program. */
  readonly aliases?: readonly string[];
  /** Options that the shim decides, or that would leave tests without a result; and those of them that take a value. */
  readonly dropped: { readonly flags: RegExp; readonly withValue: RegExp };
  /** The names of its settings' files. */
  readonly settingsFiles: RegExp;
  /** Its keys in `package.json`. */
  readonly manifestKeys: readonly string[];
  /** Whether it keeps what it compiles by content, in a folder that it can be told of. */
  readonly caches?: boolean;
  /** Whether it refuses to start unless its arguments lead to some file. */
  readonly needsFiles?: boolean;
  declaresTests(text: string): boolean;
  /** Whether each file has modules of its own, given the text of the settings and the arguments. */
  isolatesFiles(settings: string): boolean;
  /** The arguments for a project whose scripts do not say. */
  defaultArgs?(base: Snapshot, cwd: string): string[];
  /** The file by which this command runs the tests with no program of the runner's. */
  entryOf?(command: Command, base: Snapshot): Word | undefined;
  /** How a new file would be picked up for every test, if it would. */
  takesUp?(path: string, patched: Snapshot): string | undefined;
}
