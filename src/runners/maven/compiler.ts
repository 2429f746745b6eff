import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import pLimit from "p-limit";
import type { Toolchain } from "../../environment/environment.ts";
import type { Jdk } from "../../environment/java.ts";
import { SetupError } from "../../support/errors.ts";
import { lastLines } from "../../support/text.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { shimFolder, untilClosedMs } from "../task.ts";
import type { Workshop } from "../workshop.ts";

/** Files' contents by their paths. */
export type Contents = ReadonlyMap<string, Buffer>;

export interface Compilation {
  readonly options: readonly string[];
  readonly sources: Contents;
  /** To write below the project's folder first, where they stay for later requests. */
  readonly files?: Contents;
}

/**
 * For a JVM that lives a second or two: no optimising compiler, and the simplest collector.
 * Its frames are larger, so javac would overflow the usual stack on a long expression.
 */
export const briefJvm = [
  "-XX:+IgnoreUnrecognizedVMOptions",
  "-XX:+NeverActAsServerClassMachine",
  "-XX:-UsePerfData",
  "-Xss8m",
];

const patienceMs = 120_000;

interface Server {
  readonly input: PassThrough;
  readonly stop: AbortController;
  /** Gives the log. */
  readonly ended: Promise<string>;
}

/** javac in a sandbox that stays up, since starting it takes many times as long as compiling a file. */
export class WarmCompiler {
  readonly #start: () => Server;
  readonly #inTurn = pLimit(1);
  #server: Server | undefined;
  #hear: (line: string | undefined) => void = () => {};

  constructor(base: Snapshot, jdk: Jdk, others: readonly Toolchain[], workshop: Pick<Workshop, "runAtOnce">) {
    const source = join(shimFolder("maven"), "Compiler.java");
    const java = `exec java ${briefJvm.join(" ")}`;
    const script =
      jdk.major >= 11 ? `${java} "$1" >&3` : `d=$(mktemp -d) && javac -d "$d" "$1" && ${java} -cp "$d" Compiler >&3`;
    this.#start = () => {
      const [input, stop] = [new PassThrough(), new AbortController()];
      const running = workshop.runAtOnce(base, {
        command: ["/bin/sh", "-c", script, "sh", source],
        toolchains: [jdk, ...others],
        readable: [source],
        timeoutMs: untilClosedMs,
        input,
        signal: stop.signal,
        onReport: (line) => this.#hear(line),
      });
      const ended = running.then(({ log }) => log);
      // It ends so when the workshop closes.
      ended
        .catch(() => {})
        .finally(() => {
          this.#server = undefined;
          this.#hear(undefined);
        });
      return { input, stop, ended };
    };
  }

  /** The class files, or javac's complaint. */
  compile({ options, sources, files = new Map() }: Compilation): Promise<Contents | string> {
    const word = (kind: string, name: string, content: Buffer = Buffer.alloc(0)): string =>
      `${kind} ${Buffer.from(name).toString("base64")} ${content.toString("base64")}`;
    const words = [
      ...[...files].map(([path, content]) => word("file", path, content)),
      ...options.map((option) => word("option", option)),
      ...[...sources].map(([path, content]) => word("source", path, content)),
    ];
    return this.#inTurn(async () => {
      this.#server ??= this.#start();
      const { input, stop, ended } = this.#server;
      const answer = Promise.withResolvers<string | undefined>();
      this.#hear = answer.resolve;
      input.write(`${words.join(" ")}\n`);
      const timer = setTimeout(() => stop.abort(), patienceMs);
      const line = await answer.promise.finally(() => clearTimeout(timer));
      return line === undefined ? `javac ended: ${await ended}` : classesIn(line);
    });
  }

  /** The shim is compiled where it is used, since it links against the user's own Maven and test framework. */
  async compileShim(
    names: readonly string[],
    classPath: readonly string[],
    more: Contents = new Map(),
  ): Promise<Contents> {
    const own = names.map((name) => [`${name}.java`, readFileSync(join(shimFolder("maven"), `${name}.java`))] as const);
    const classes = await this.compile({ options: ["-cp", classPath.join(":")], sources: new Map([...own, ...more]) });
    if (typeof classes !== "string") return classes;
    throw new SetupError(
      "runner_unavailable",
      `This JDK, Maven or test framework is not supported: ${lastLines(classes, 6)}\nRun the tests with --test-cmd "mvn -o test" --junit "**/surefire-reports/*.xml".`,
    );
  }
}

function classesIn(line: string): Contents | string {
  const words = line.split(" ").map((word) => Buffer.from(word, "base64"));
  const [outcome, log, ...rest] = words;
  if (outcome?.toString() !== "compiled") return log?.toString() ?? line;
  return new Map(
    rest.flatMap((name, at) => (at % 2 === 0 ? [[name.toString(), rest[at + 1] ?? Buffer.alloc(0)]] : [])),
  );
}
