import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { SetupError } from "../../support/errors.ts";
import { findProgram } from "../../support/places.ts";
import { lastLines } from "../../support/text.ts";
import { pipesOnly } from "../descriptors.ts";
import { ignoreReset } from "../pipes.ts";

const engineNames = ["docker", "podman"] as const;
export const gVisor = "runsc";

export interface Engine {
  readonly name: (typeof engineNames)[number];
  readonly program: string;
  readonly version: string;
  /** Whether a container's root is the caller. */
  readonly isRootless: boolean;
  /** Whether the kernel can hold a container to limits on memory and tasks. */
  readonly hasCgroups: boolean;
  readonly usualRuntime: string;
  /** The OCI runtimes worth trying, best first. */
  readonly runtimes: readonly string[];
}

export interface Client {
  readonly child: ChildProcessWithoutNullStreams;
  readonly exitCode: Promise<number | null>;
}

/** Detached, so that Ctrl-C reaches us alone and we end the job in order. */
export function startClient(program: string, args: readonly string[]): Client {
  const child = spawn(program, args, { cwd: "/", detached: true, stdio: pipesOnly(3) }) as Client["child"];
  child.on("error", ignoreReset).stdin.on("error", ignoreReset);
  return { child, exitCode: new Promise((resolve) => child.on("close", resolve)) };
}

/** What a short command prints. It fails with what the command complained of. */
export async function ask(program: string, args: readonly string[], input?: Buffer): Promise<string> {
  const { child, exitCode } = startClient(program, args);
  const patience = setTimeout(() => child.kill("SIGKILL"), 30_000);
  child.stdin.end(input);
  const [output, complaint, code] = await Promise.all([text(child.stdout), text(child.stderr), exitCode]);
  clearTimeout(patience);
  if (code !== 0) throw new Error(lastLines(complaint, 3) || "it gave no answer");
  return output;
}

/** Each installed engine, or only the one that `PATCHWARDEN_CONTAINER` names, with a way to ask it about itself. */
export function installedEngines(): { name: string; describe: () => Promise<Engine> }[] {
  const [wanted, runtime] = (process.env.PATCHWARDEN_CONTAINER ?? "").split(":");
  const names = engineNames.filter((name) => !wanted || name === wanted);
  if (names.length === 0)
    throw new SetupError("usage_error", "Set PATCHWARDEN_CONTAINER to docker or podman, or to one with `:RUNTIME`.");
  return names.flatMap((name) => {
    const program = findProgram(name);
    if (!program) return [];
    const describe = async (): Promise<Engine> => {
      const engine = describeEngine(program, JSON.parse(await ask(program, ["info", "--format", "{{json .}}"])));
      return runtime ? { ...engine, runtimes: [runtime] } : engine;
    };
    return { name, describe };
  });
}

interface DockerInfo {
  readonly ServerErrors?: string[];
  readonly ServerVersion: string;
  readonly OSType: string;
  readonly SecurityOptions?: string[] | null;
  readonly MemoryLimit: boolean;
  readonly PidsLimit: boolean;
  readonly DefaultRuntime: string;
  readonly Runtimes: object;
}

interface PodmanInfo {
  readonly version: { Version: string };
  readonly host: {
    cgroupControllers?: string[] | null;
    ociRuntime: { name: string };
    security: { rootless: boolean };
    serviceIsRemote: boolean;
  };
}

/** By what it answers, since `docker` may be Podman under another name. */
export function describeEngine(program: string, info: DockerInfo | PodmanInfo): Engine {
  if ("host" in info) {
    const { cgroupControllers, ociRuntime, security, serviceIsRemote } = info.host;
    const other = (name: string): string[] =>
      !serviceIsRemote && name !== ociRuntime.name && findProgram(name, ["/usr/sbin"]) ? [name] : [];
    return {
      name: "podman",
      program,
      version: info.version.Version,
      isRootless: security.rootless,
      hasCgroups: ["memory", "pids"].every((name) => cgroupControllers?.includes(name)),
      usualRuntime: ociRuntime.name,
      runtimes: [...other(gVisor), ociRuntime.name, ...other("runc")],
    };
  }
  if (info.ServerErrors?.length) throw new Error(info.ServerErrors.join(" "));
  if (info.OSType !== "linux") throw new Error("Docker is not set to run Linux containers");
  return {
    name: "docker",
    program,
    version: info.ServerVersion,
    isRootless: info.SecurityOptions?.includes("name=rootless") ?? false,
    hasCgroups: info.MemoryLimit && info.PidsLimit,
    usualRuntime: info.DefaultRuntime,
    runtimes: [...(gVisor in info.Runtimes && info.DefaultRuntime !== gVisor ? [gVisor] : []), info.DefaultRuntime],
  };
}

/** What comes before a subcommand. Podman takes its runtime there, and gVisor must be told what network it has. */
export function globalFlags({ name, usualRuntime }: Engine, runtime: string, network = false): string[] {
  if (name === "docker") return [];
  return [
    "--log-level=error",
    ...(runtime === usualRuntime ? [] : [`--runtime=${runtime}`]),
    ...(runtime === gVisor ? [`--runtime-flag=network=${network ? "host" : "none"}`] : []),
  ];
}

/** Left alone, root's Podman asks for more than the caller may have. A job gets the caller's limits, as in bubblewrap. */
export function callersLimits({ name, isRootless }: Engine): string[] {
  if (name === "docker" || isRootless || process.platform !== "linux") return [];
  const limits = readFileSync("/proc/self/limits", "utf8");
  const hard = (label: string): number =>
    Number(new RegExp(`^Max ${label} +\\S+ +(\\d+)`, "m").exec(limits)?.[1] ?? Infinity);
  // Podman lowers its own limit on processes to this.
  const mostIds = Number(readFileSync("/proc/sys/kernel/pid_max", "utf8"));
  return Object.entries({ nofile: hard("open files"), nproc: Math.min(hard("processes"), mostIds) }).map(
    ([name, most]) => `--ulimit=${name}=${most}:${most}`,
  );
}
