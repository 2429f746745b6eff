import { readdirSync } from "node:fs";
import { remembered } from "../../support/collections.ts";
import { messageOf, SetupError } from "../../support/errors.ts";
import { removeFolder, type Scratch } from "../../support/scratch.ts";
import { explained } from "../../support/storage.ts";
import { probe } from "../probe.ts";
import { containerFailure } from "../remedies.ts";
import type { Isolation, Sandbox, Wishes } from "../sandbox.ts";
import { gVisor, installedEngines } from "./engine.ts";
import { hostImage, namedImage, usualImageFor } from "./image.ts";
import { heavyPackages } from "./installed.ts";
import type { Setting } from "./launch.ts";
import { runInContainer } from "./run.ts";

const usualPrograms = ["python3", "python", "node", "npm", "go", "cargo", "java", "mvn"];

/** Tries all that a job will lean on. A runtime that cannot say how full a disk is could not hold one to its limit. */
const probeScript = `set -e; : > probe; for tool in cp find grep tar; do command -v $tool >/dev/null || $tool; done
free=$(stat -f -c %f .); echo used > probe
[ "$(stat -f -c %f .)" != "$free" ] || { echo "it does not measure its disks"; exit 1; }
if (: > /proc/1/fd/1) 2>/dev/null; then echo "it lets a job reach the keeper"; exit 1; fi`;

/** Older gVisors fail this, and so would a project's tests. It counts only while there is another runtime to try. */
const fidelityScript = "if command -v ls >/dev/null; then ls . >/dev/null; fi";

const inventoryScript = `for name in ${usualPrograms.join(" ")}; do
  path=$(command -v $name) || continue
  case $name in go) flag=version;; java) flag=-version;; *) flag=--version;; esac
  echo "$name $path $($name $flag 2>&1 | grep -oE '[0-9]+([.][0-9]+)+' | grep -m1 .)"
done`;

/** The first engine and runtime on which a real job succeeds. */
export async function openContainer(scratch: Scratch, { image, folder }: Wishes): Promise<Sandbox> {
  if (process.platform === "win32")
    throw unavailable("A container cannot show a project at a Windows path. Run patchwarden inside WSL 2.");
  const name = image ?? (process.platform === "linux" ? undefined : usualImageFor(folder ? readdirSync(folder) : []));
  const failures: string[] = [];
  const note = (thrown: unknown, what: string): undefined => {
    const error = explained(thrown);
    // No other engine would fare better.
    if (error instanceof SetupError && error.code === "storage_failed") throw error;
    failures.push(
      error instanceof SetupError ? `${what}: ${error.message}` : containerFailure(messageOf(error), what).message,
    );
  };
  for (const installed of installedEngines()) {
    const engine = await installed.describe().catch((error) => note(error, installed.name));
    if (!engine) continue;
    const finding = name ? namedImage(engine, name) : hostImage(engine, scratch.folder());
    const found = await finding.catch((error) => note(error, engine.name));
    if (!found) continue;
    for (const runtime of engine.runtimes) {
      const opening = open({ engine, runtime, image: found }, name, scratch);
      const sandbox = await opening.catch((error) => note(error, `${engine.name} with ${runtime}`));
      if (sandbox) return { ...sandbox, passedOver: failures };
    }
  }
  throw unavailable(failures.join(" ") || "A container needs Docker or Podman, and neither is on PATH.");
}

async function open(setting: Setting, name: string | undefined, scratch: Scratch): Promise<Sandbox> {
  const heavyIn = remembered(heavyPackages);
  const run: Sandbox["run"] = async (job) => {
    const folder = scratch.folder();
    try {
      return await runInContainer(job, setting, folder, heavyIn);
    } finally {
      removeFolder(folder);
    }
  };
  const isLast = setting.runtime === setting.engine.runtimes.at(-1);
  const script = [probeScript, isLast ? "" : fidelityScript, name ? inventoryScript : ""];
  const { exitCode, log } = await probe(run, scratch, script.join("\n"));
  if (exitCode !== 0) throw containerFailure(log);
  const found = [...log.matchAll(/^(\S+) (\/.*) (\S*)$/gm)];
  const column = (at: number): Record<string, string> => Object.fromEntries(found.map((row) => [row[1], row[at]]));
  return {
    isolation: isolationOf(setting, name),
    image: name === undefined ? undefined : { name, id: setting.image.id, programs: column(2), versions: column(3) },
    run,
  };
}

function isolationOf({ engine, runtime, image }: Setting, name: string | undefined): Isolation {
  const shared =
    process.platform === "linux"
      ? "the host's, or that of the engine's virtual machine"
      : "that of the engine's virtual machine";
  return {
    sandbox: "container",
    version: engine.version,
    filesystem: `a copy of the project in memory; ${name ? "the image and installed packages" : "toolchain"} read-only; nothing else of the host`,
    network: "own loopback only",
    limits: ["time", "output", "memory", "processes", "disk"],
    container: {
      engine: engine.name,
      runtime,
      rootless: engine.isRootless,
      kernel: runtime === gVisor ? "gVisor's own" : shared,
      cgroups: engine.hasCgroups,
      image: name === undefined ? null : `${name} (${image.id})`,
    },
  };
}

function unavailable(message: string): SetupError {
  return new SetupError("sandbox_unavailable", message);
}
