import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { BoundedLog } from "../../sandbox/bounded-log.ts";
import { ifPresent, SetupError } from "../../support/errors.ts";
import { listFolder } from "../../support/places.ts";
import { stateStore, troubleWith } from "../../support/storage.ts";
import { lastLines } from "../../support/text.ts";
import { gibibyte, mebibyte } from "../../support/units.ts";
import { gitProgram } from "../git.ts";
import type { Access } from "./access.ts";
import { environmentFor } from "./git-settings.ts";

export interface DownloadLimits {
  readonly maxDownloadBytes: number;
  /** In seconds. */
  readonly downloadTimeout: number;
}

export const defaultDownloadLimits: DownloadLimits = { maxDownloadBytes: gibibyte, downloadTimeout: 600 };

const mostOutputBytes = 64 * mebibyte;
const measureEveryMs = 25;

/** Git reads nothing from us, so it would go on downloading after a `kill -9`. This ends it when descriptor 3 closes. */
const onLifeline = '{ read -r _ <&3; kill -9 0; } >/dev/null 2>&1 & "$@" 3<&-; code=$?; kill $!; wait; exit $code';

const advice: readonly (readonly [RegExp, string])[] = [
  [/Host key verification/, "Connect once with ssh, to accept the host's key."],
  [
    /Authentication failed|could not read (Username|Password)|Permission denied|error: 40[13]/,
    "Check the URL. A private repository needs a git credential helper, an SSH agent or a token in the URL.",
  ],
  [/error: 30\d/, "This server follows no redirect, so give the URL that it leads to."],
];

/** Runs git for one download, and ends it at the limits of size and time. */
export class Transfer {
  readonly url: string;
  readonly folder: string;
  readonly #access: Access;
  readonly #limits: DownloadLimits;
  readonly #signal: AbortSignal;

  constructor(access: Access, folder: string, limits: DownloadLimits, signal: AbortSignal | undefined) {
    this.url = access.address.url;
    this.folder = folder;
    this.#access = access;
    this.#limits = limits;
    const deadline = AbortSignal.timeout(Math.ceil(limits.downloadTimeout * 1000));
    this.#signal = signal ? AbortSignal.any([signal, deadline]) : deadline;
  }

  async run(args: readonly string[], input = ""): Promise<string> {
    if (this.#signal.aborted) throw this.#tooSlow();
    const env = environmentFor(this.#access, this.folder, this.#limits.maxDownloadBytes);
    // In a session of its own, ssh has no terminal to ask at, and all that git starts can be ended at once.
    const command = ["-c", onLifeline, "sh", gitProgram(), ...args];
    const child = spawn("/bin/sh", command, {
      ...{ cwd: this.folder, env, detached: true },
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    });
    let stopped: SetupError | undefined;
    const stop = (why: SetupError): void => {
      stopped ??= why;
      ifPresent(() => child.pid && process.kill(-child.pid, "SIGKILL"));
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
    };
    const [chunks, log]: [Buffer[], BoundedLog] = [[], new BoundedLog()];
    let printed = 0;
    child.stdout.on("data", (chunk: Buffer) => {
      printed += chunk.length;
      if (printed > mostOutputBytes) stop(this.#tooLarge());
      else chunks.push(chunk);
    });
    child.stderr.on("data", (chunk: Buffer) => log.add(chunk));
    child.stdin.on("error", () => {}).end(input);
    const onAbort = (): void => stop(this.#tooSlow());
    this.#signal.addEventListener("abort", onAbort);
    const meter = setInterval(() => this.#room() < 0 && stop(this.#tooLarge()), measureEveryMs);
    const [status] = await once(child, "close").finally(() => {
      clearInterval(meter);
      this.#signal.removeEventListener("abort", onAbort);
    });
    if (stopped) throw stopped;
    this.requireRoom(0);
    if (status === 0) return Buffer.concat(chunks).toString();
    throw this.#failure(log.toString());
  }

  /** Throws unless this much more fits beside what was downloaded. Gives the sum. */
  requireRoom(bytes: number): number {
    const left = this.#room() - bytes;
    if (left < 0) throw this.#tooLarge();
    return this.#limits.maxDownloadBytes - left;
  }

  #room(): number {
    return this.#limits.maxDownloadBytes - sizeOfFolder(join(this.folder, ".git"));
  }

  #failure(log: string): SetupError {
    if (/attempting to allocate \d+ over limit/.test(log)) return this.#tooLarge();
    if (/No space left on device|Disk quota exceeded|out of diskspace/i.test(log))
      return new SetupError(
        "storage_failed",
        `Cannot fetch ${this.url}: ${troubleWith(stateStore(), { code: "ENOSPC" })}.`,
      );
    // A server may say anything, the password included.
    const { username = "", password = "" } = this.#access.address.credentials ?? {};
    const secrets = [Buffer.from(`${username}:${password}`).toString("base64"), password, username].filter(Boolean);
    const said = secrets
      .flatMap((secret) => [secret, encodeURIComponent(secret)])
      .reduce((text, secret) => text.replaceAll(secret, "***"), log);
    const next = advice.find(([sign]) => sign.test(log))?.[1] ?? "Check the URL, and that `git ls-remote` reaches it.";
    return new SetupError("target_unusable", `Cannot fetch ${this.url}. ${next} Git said: ${lastLines(said, 6)}`);
  }

  #tooLarge(): SetupError {
    return new SetupError(
      "input_too_large",
      `${this.url} is over the limit of ${this.#limits.maxDownloadBytes} bytes, counting its history and its files. Raise --max-download-bytes, or clone it and name the folder.`,
    );
  }

  #tooSlow(): SetupError {
    return new SetupError(
      "target_unusable",
      `${this.url} was not fetched in time. Raise --download-timeout (now ${this.#limits.downloadTimeout} s) and any --max-wall-seconds, or clone it and name the folder.`,
    );
  }
}

function sizeOfFolder(folder: string): number {
  return listFolder(folder).reduce((sum, entry) => {
    const path = join(folder, entry.name);
    return sum + (entry.isDirectory() ? sizeOfFolder(path) : (ifPresent(() => lstatSync(path))?.size ?? 0));
  }, 0);
}
