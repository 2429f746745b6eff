import { randomUUID } from "node:crypto";
import { SetupError } from "../../support/errors.ts";
import { BoundedLog } from "../bounded-log.ts";
import { onLines } from "../lines.ts";
import { containerFailure } from "../remedies.ts";
import type { Job } from "../sandbox.ts";
import { ask, type Client, globalFlags, startClient } from "./engine.ts";
import { jobUser, mountPointsOf, runArguments, type Setting, toolPath } from "./launch.ts";
import type { Layout } from "./layout.ts";

/**
 * Process 1 answers each line with a reading. Its input is the lifeline: when that closes, even by our `kill -9`,
 * it ends, the kernel kills the rest, and the engine removes the container. `command eval` outlives a failed fork.
 */
const keeperScript = `export PATH=${toolPath} LC_ALL=C
while read -r _; do
  command eval 'grep -sE "^(Name|State|Uid|VmRSS|VmSwap|RssFile):" /proc/[0-9]*/status /dev/null
    stat -f -c "disk %S %b %f %c %d" "$@" 2>/dev/null; :' || echo crowded
  echo end
done`;

const patienceMs = 60_000;

/** One job's container. It runs only a keeper; the job is started beside that, as another user. */
export class Container {
  readonly #name = `patchwarden-${randomUUID()}`;
  readonly #setting: Setting;
  readonly #flags: readonly string[];
  readonly #keeper: Client;
  readonly #complaints = new BoundedLog();
  readonly #waiting: ((lines: string[]) => void)[] = [];
  readonly #gone: Promise<undefined>;
  #hasAnswered = false;

  constructor(setting: Setting, job: Job, layout: Layout) {
    this.#setting = setting;
    this.#flags = globalFlags(setting.engine, setting.runtime, job.network);
    this.#keeper = startClient(setting.engine.program, [
      ...[...this.#flags, "run", `--name=${this.#name}`, ...runArguments(setting, job, layout)],
      ...["-c", keeperScript, "sh", "/dev", "/dev/shm", ...mountPointsOf(layout)],
    ]);
    this.#gone = this.#keeper.exitCode.then(() => undefined);
    this.#keeper.child.stderr.on("data", (chunk: Buffer) => this.#complaints.add(chunk));
    const lines: string[] = [];
    onLines(this.#keeper.child.stdout, (line) =>
      line === "end" ? this.#waiting.shift()?.(lines.splice(0)) : lines.push(line),
    );
  }

  /** Fails where the container did not start or has gone, which is no fault of the job's. */
  async read(): Promise<string[]> {
    const silence = setTimeout(() => this.#keeper.child.kill("SIGKILL"), patienceMs);
    this.#keeper.child.stdin.write("\n");
    const lines = await Promise.race([new Promise<string[]>((resolve) => this.#waiting.push(resolve)), this.#gone]);
    clearTimeout(silence);
    if (!lines && !this.#hasAnswered) throw containerFailure(this.#complaints.toString());
    if (!lines)
      throw new SetupError(
        "sandbox_unavailable",
        "A container was lost while it ran. See the engine's log, and give it more memory if it has a virtual machine.",
      );
    this.#hasAnswered = true;
    return lines;
  }

  /** Starts a shell as the job's user, with none of the variables that an engine adds. */
  start(args: readonly string[]): Client {
    return startClient(this.#setting.engine.program, this.#exec(args));
  }

  ask(script: string): Promise<string> {
    return ask(this.#setting.engine.program, this.#exec(["-c", `PATH=${toolPath}; ${script}`]));
  }

  /** False if it may still be there. */
  async close(): Promise<boolean> {
    const { child, exitCode } = this.#keeper;
    child.stdin.end();
    const silence = setTimeout(() => child.kill("SIGKILL"), patienceMs);
    const code = await exitCode;
    clearTimeout(silence);
    if (code === 0) return true;
    return await ask(this.#setting.engine.program, [...this.#flags, "rm", "--force", this.#name]).then(
      () => true,
      (error) => /no such container/i.test(error.message),
    );
  }

  #exec(args: readonly string[]): string[] {
    const { engine } = this.#setting;
    const own = ["--interactive", `--user=${jobUser(engine)}`, ...(engine.name === "podman" ? ["--detach-keys="] : [])];
    return [...this.#flags, "exec", ...own, this.#name, "/bin/sh", "-c", 'exec env -i /bin/sh "$@"', "sh", ...args];
  }
}
