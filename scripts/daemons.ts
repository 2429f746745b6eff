import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { resolve } from "node:path";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A process that says when it is ready, and can be killed and started again. */
export class Daemon {
  /** All that it has printed, over all its lives. */
  output = "";
  readonly #command: readonly string[];
  readonly #ready: RegExp;
  readonly #env: NodeJS.ProcessEnv;
  #child: ChildProcess | undefined;
  #exited: Promise<unknown> | undefined;

  constructor(command: readonly string[], ready: RegExp, env: NodeJS.ProcessEnv = {}) {
    [this.#command, this.#ready, this.#env] = [command, ready, env];
  }

  get pid(): number {
    return this.#child?.pid ?? 0;
  }

  async start(): Promise<this> {
    const [program = "", ...args] = this.#command;
    const child = spawn(program, args, { env: { ...process.env, ...this.#env }, stdio: ["ignore", "pipe", "pipe"] });
    const from = this.output.length;
    [this.#child, this.#exited] = [child, once(child, "exit")];
    await new Promise<void>((ready, fail) => {
      let isReady = false;
      for (const stream of [child.stdout, child.stderr])
        stream.on("data", (chunk) => {
          this.output += chunk;
          isReady ||= this.#ready.test(this.output.slice(from));
          if (isReady) ready();
        });
      child.once("close", () => fail(new Error(`${program} ended: ${this.output.slice(from)}`)));
    });
    return this;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    this.#child?.kill(signal);
    await this.#exited;
  }
}

export async function redisIn(folder: string): Promise<{ url: string; daemon: Daemon }> {
  const port = String(await freePort());
  const durable = ["--dir", folder, "--appendonly", "yes", "--appendfsync", "always", "--save", ""];
  const daemon = new Daemon(["redis-server", "--bind", "127.0.0.1", "--port", port, ...durable], /Ready to accept/);
  return { url: `redis://127.0.0.1:${port}`, daemon: await daemon.start() };
}

const cli = [process.execPath, resolve("dist/cli/main.js")];

export async function server(
  flags: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<{ url: string; daemon: Daemon }> {
  const port = await freePort();
  const daemon = new Daemon([...cli, "serve", "--port", String(port), ...flags], /Serving the page/, env);
  return { url: `http://127.0.0.1:${port}`, daemon: await daemon.start() };
}

export function worker(
  flags: readonly string[],
  env: NodeJS.ProcessEnv,
  prefix: readonly string[] = [],
): Promise<Daemon> {
  return new Daemon([...prefix, ...cli, "worker", ...flags], /worker ready/, env).start();
}
