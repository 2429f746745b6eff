import { unique } from "../../support/collections.ts";
import { foldersAbove } from "../../support/places.ts";
import { mebibyte } from "../../support/units.ts";
import { limitTasks, taskLimit } from "../launch.ts";
import type { Job, Mount } from "../sandbox.ts";
import { callersLimits, type Engine, gVisor } from "./engine.ts";
import type { RootImage } from "./image.ts";
import { type Layout, stageInside } from "./layout.ts";

export interface Setting {
  readonly engine: Engine;
  readonly runtime: string;
  readonly image: RootImage;
}

/** No job runs as this user, so none can signal the keeper, or reach its descriptors. */
export const keeperId = 65533;
export const toolPath = "/usr/bin:/bin:/usr/local/bin";
/** For the runtime's own needs, and for what a job takes between two readings. */
const spareBytes = 512 * mebibyte;

/** The user in a container who is the caller to the host. */
export function jobUser({ isRootless }: Engine): string {
  return isRootless ? "0:0" : `${process.geteuid?.()}:${process.getegid?.()}`;
}

export function runArguments({ engine, runtime, image }: Setting, { limits, network }: Job, layout: Layout): string[] {
  const copied = layout.disks.reduce((sum, { bytes }) => sum + bytes, 0);
  // A tmpfs is charged to the container's memory.
  const memory = limits.memoryBytes + limits.diskBytes + copied + spareBytes;
  // gVisor spends several of the host's threads on each process, and dies where it is refused one.
  const tasks = taskLimit(limits) * (runtime === gVisor ? 8 : 1);
  const isPodman = engine.name === "podman";
  const options = `rw,exec,nosuid,nodev,mode=1777${isPodman ? ",notmpcopyup" : ""}`;
  return [
    ...["--rm", "--interactive", "--pull=never", "--log-driver=none", "--no-healthcheck", "--label=patchwarden"],
    ...["--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", `--user=${keeperId}:${keeperId}`],
    // SELinux would let a container read the host's files only after relabelling them.
    "--security-opt=label=disable",
    // As in bubblewrap, root keeps its reach over files of any owner. In gVisor that would take in the keeper's.
    ...(process.geteuid?.() === 0 && runtime !== gVisor
      ? ["DAC_OVERRIDE", "FOWNER", "CHOWN"].map((name) => `--cap-add=${name}`)
      : []),
    ...(network ? ["--network=host"] : ["--network=none"]),
    ...["--hostname=localhost", "--ipc=private", "--workdir=/", "--entrypoint=/bin/sh"],
    ...(isPodman ? ["--read-only-tmpfs=false", "--http-proxy=false", "--systemd=false"] : [`--runtime=${runtime}`]),
    ...callersLimits(engine),
    ...(engine.hasCgroups ? [`--memory=${memory}`, `--pids-limit=${tasks}`] : []),
    `--shm-size=${limits.diskBytes}`,
    ...mountPointsOf(layout).map((point) => {
      const held = layout.disks.filter(({ path }) => mountPointOf(path) === point);
      return `--tmpfs=${point}:${options},size=${held.reduce((sum, { bytes }) => sum + bytes, limits.diskBytes)}`;
    }),
    ...layout.binds.map(bindArgument),
    image.id,
  ];
}

export function mountPointsOf({ disks }: Layout): string[] {
  return unique(disks.map(({ path }) => mountPointOf(path)));
}

/** `--tmpfs` cannot name a path with a colon, so a folder above stands in. */
function mountPointOf(path: string): string {
  return [path, ...foldersAbove(path)].find((folder) => !folder.includes(":")) ?? path;
}

/** The engines read this as a line of CSV. */
function bindArgument({ source, path, mode }: Mount): string {
  const fields = [`source=${source}`, `target=${path}`].map((field) => `"${field.replaceAll('"', '""')}"`);
  return `--mount=type=bind,${fields.join(",")}${mode === "writable" ? "" : ",readonly"}`;
}

/**
 * Fills the disks, says so, and waits for our word. An engine carries only three streams, so the command's output goes
 * out as standard error, and its reports as standard output.
 */
export function jobScript(job: Job, { disks }: Layout, { engine, image }: Setting): string {
  const path = unique([job.env.PATH, image.env.PATH].flatMap((list) => list?.split(":") ?? [])).join(":");
  const env = Object.entries({ ...image.env, ...job.env, PATH: path || toolPath });
  const isName = ([name]: readonly string[]): boolean => /^[A-Za-z_]\w*$/.test(name ?? "");
  const assignments = (entries: typeof env): string[] => entries.map(([name, value]) => `${name}=${value}`);
  const others = assignments(env.filter((entry) => !isName(entry)));
  return [
    `set -e; PATH=${toolPath}; ulimit -c 0`,
    // With no cgroup, nothing else would stop a fork bomb between two readings.
    ...(engine.hasCgroups ? [] : [limitTasks(job.limits)]),
    ...disks.flatMap(({ path, bytes }, index) => [
      ...(path === mountPointOf(path) ? [] : [`mkdir -p ${words([path])}`]),
      ...(bytes > 0
        ? [`find ${stageInside}/${index} -mindepth 1 -maxdepth 1 -exec sh -c 'cp -a "$@" "$0"' ${words([path])} {} +`]
        : []),
    ]),
    `cd ${words([job.cwd])}; unset OLDPWD`,
    "echo ready; read -r _",
    // Not as arguments, which every user of the host can read: an agent's variables hold its key.
    `export ${words(assignments(env.filter(isName)))}`,
    `exec ${words([...(others.length > 0 ? ["/usr/bin/env", ...others] : []), ...job.command])} 3>&1 1>&2${job.input === undefined ? " </dev/null" : ""}`,
  ].join("\n");
}

/** `shell-quote` escapes `!` inside double quotes, where a script's shell keeps the backslash. */
export function words(texts: readonly string[]): string {
  return texts.map((text) => `'${text.replaceAll("'", "'\\''")}'`).join(" ");
}
