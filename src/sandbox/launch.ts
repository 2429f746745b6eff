import { quote } from "shell-quote";
import { findProgram } from "../support/places.ts";
import { mountsOf } from "./extra-mounts.ts";
import type { Identity } from "./identity.ts";
import { bareRoot, mountArguments, stage } from "./mounts.ts";
import { missingProgram } from "./remedies.ts";
import type { Job, Layer, Limits } from "./sandbox.ts";

export const pageBytes = 4096;
const toolNames = ["bwrap", "unshare", "mount", "mknod", "setpriv"] as const;
export type Tools = Readonly<Record<(typeof toolNames)[number], string>>;

export function findTools(): Tools {
  const found = toolNames.map((name) => {
    const path = findProgram(name, name === "bwrap" ? [] : ["/usr/bin", "/bin"]);
    if (!path) throw missingProgram(name);
    return [name, path];
  });
  return Object.fromEntries(found);
}

/** Each stage says where it is and waits for our word, so it ends by itself if we have died. */
const pause = (at: string): string => `echo ${at} >&4; read -r _ <&4 || exit`;

/**
 * The overlay is mounted before bubblewrap starts, not by it: bubblewrap 0.8 has no overlays,
 * and those of later versions have no size limit.
 */
export function launchCommand(job: Job, tools: Tools, identity: Identity, forks: boolean): string[] {
  const mount = quote([tools.mount, "-n"]);
  const diskBytes = job.limits.diskBytes + roomFor(job.layer);
  const overlay = (at: string): string =>
    `${mount} -t overlay -o userxattr,lowerdir=${at}/lower,upperdir=${at}/upper,workdir=${at}/work overlay ${at}/merged`;
  const mountScript = [
    "set -e",
    `${mount} -t tmpfs -o size=${diskBytes},nr_inodes=${fileLimit(diskBytes)} tmpfs ${stage}`,
    `${quote([tools.mknod])} ${stage}/whiteout c 0 0`,
    // Node gives a child sockets, which `> /dev/stderr` cannot open, so the output goes through a real pipe.
    `${quote([tools.mknod])} ${stage}/output p`,
    `exec 5<>${stage}/output`,
    pause("staged"),
    overlay(stage),
    ...mountsOf(job).flatMap(({ mode }, index) => (mode === "throwaway" ? [overlay(`${stage}/${index}`)] : [])),
    // A fork may mount a /proc only where one is already in full view, and bubblewrap covers parts of its own.
    // This one belongs to a namespace that has ended, and shows no process.
    ...(forks ? [`${quote([tools.unshare])} --pid --fork ${mount} -t proc proc ${stage}/proc`] : []),
    // The sandbox's device files are the host's own, and root could change their modes.
    ...(identity.privileged ? [`${mount} -o remount,bind,ro /dev`] : []),
    `exec "$@" >${stage}/output 2>&1 5>&- ${job.input === undefined ? "</dev/null" : ""}`,
  ].join("\n");

  return [
    ...[tools.unshare, "--user", "--mount", "--keep-caps"],
    ...shell(`${pause("unshared")}; exec "$@"`),
    // Without new privileges, a set-uid `mount` cannot switch back to the host's root, who is nobody here.
    ...(identity.privileged ? [tools.setpriv, "--reuid=0", "--regid=0", "--clear-groups", "--no-new-privs"] : []),
    ...shell(mountScript),
    ...[tools.bwrap, "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--hostname", "localhost"],
    ...(job.network ? [] : ["--unshare-net"]),
    ...(forks ? ["--bind", `${stage}/proc`, "/.proc", "--ro-bind", `${stage}/merged`, bareRoot] : []),
    ...mountArguments(job),
    ...identity.bubblewrapFlags,
    ...["--chdir", job.cwd, "--"],
    ...shell(commandScript(job.limits)),
    ...job.command,
  ];
}

/** Empty files take no room, and memory all the same. */
export function fileLimit(diskBytes: number): number {
  return Math.ceil(diskBytes / pageBytes) + 1024;
}

/** A hard stop behind the watchdog. It counts threads too. */
export function taskLimit({ processes }: Limits): number {
  return processes * 8 + 256;
}

/** Shell text. dash and bash name this limit differently. */
export function limitTasks(limits: Limits): string {
  return `{ ulimit -u ${taskLimit(limits)} || ulimit -p ${taskLimit(limits)} || :; } 2>/dev/null`;
}

/** Stays alive after the command, so that what it left running can be seen. */
function commandScript(limits: Limits): string {
  return [
    `ulimit -c 0; ${limitTasks(limits)}`,
    // A test may signal its whole process group. These are handled, since the command would inherit their being ignored.
    "trap : HUP INT QUIT TERM USR1 USR2",
    pause("ready"),
    '"$@" 4>&-',
    pause("$?"),
  ].join("\n");
}

/** The layer shares the job's disk, but is not the job's writing. */
function roomFor(layer: Layer): number {
  const pages = [...layer.values()].map((state) => Math.ceil((state?.content.length ?? 0) / pageBytes) + 1);
  return pages.reduce((sum, amount) => sum + amount, 0) * pageBytes;
}

function shell(script: string): string[] {
  return ["/bin/sh", "-c", script, "sh"];
}
