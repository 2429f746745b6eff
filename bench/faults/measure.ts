import { spawnSync } from "node:child_process";
import { type Row, ratio, timed } from "../measure.ts";
import { runTogether } from "./crowd.ts";
import { type Outcome, runReadOnly, runShortOf } from "./disks.ts";
import { greedCount, judgeGreeds } from "./greed.ts";
import { type Aftermath, aims, killOnce, seededKill } from "./kills.ts";
import { projectOf, type Suite } from "./project.ts";
import { judgeShape, type Shape, shapes } from "./shapes.ts";
import { isRoot, places, Site } from "./site.ts";
import { costsWith } from "./size.ts";

const suites: readonly Suite[] = ["script", "pytest", "node"];
const users = isRoot ? [false, true] : [true];

const trials = {
  async kills(python: string): Promise<Row[]> {
    const all: Aftermath[] = [];
    // The script's fix is large, for a long apply. The runners have processes that are started ahead.
    const plans = [
      ["script", 100, 160],
      ["pytest", 3, 25],
      ["node", 3, 15],
    ] as const;
    for (const [suite, each, kills] of plans)
      await Site.with(projectOf(suite, each, python), {}, async (site) => {
        const { seconds } = await timed(() => site.run(...site.repair));
        for (let turn = 0; turn < kills; turn++) {
          const kill = seededKill(all.length, suite === "script" ? aims : ["anywhere"]);
          all.push(await killOnce(site, kill, seconds * 1000));
          tell(`${suite}, ${JSON.stringify(kill)}`, all.at(-1)?.faults);
        }
      });
    const landings = [...Map.groupBy(all, ({ landed }) => landed)].map(([where, some]) => `${some.length} ${where}`);
    const mixed = all.filter(({ wasMixed }) => wasMixed).length;
    const basis = `${landings.sort().join(", ")}; ${mixed} trees needed the next start`;
    return [rowOf("`repair --apply` killed at seeded points", all, basis)];
  },

  async disks(): Promise<Row[]> {
    const [project, all]: [ReturnType<typeof projectOf>, Outcome[]] = [projectOf("script", 2), []];
    const note = (what: string, outcome: Outcome): void => {
      all.push(outcome);
      tell(`${what} (${outcome.said})`, outcome.faults);
    };
    for (const place of places)
      await Site.with(project, { small: place }, async (site) => {
        // From no room at all, to enough for a whole run.
        for (const unit of ["pages", "files"] as const)
          for (let [room, isEnough] = [0, false]; !isEnough && room < 100; room++) {
            const outcome = await runShortOf(site, place, unit, room);
            note(`${place} with ${room} ${unit}`, outcome);
            isEnough = outcome.isWhole;
          }
      });
    await Site.with(project, { ordinary: true }, async (site) => {
      for (const place of places)
        note(`read-only ${place}`, await runReadOnly(site, place, place === "out" ? ["--out", site.path(place)] : []));
      note("read-only state with --out", await runReadOnly(site, "state", ["--out", site.path("out")]));
    });
    return [
      rowOf("Full and read-only folders", all, `${all.filter(({ isWhole }) => !isWhole).length} runs met the fault`),
    ];
  },

  async crowds(): Promise<Row[]> {
    const all = await Site.with(projectOf("script", 100), {}, async (site) => {
      const crowds = [];
      for (let turn = 0; turn < 20; turn++) {
        site.empty("state");
        const others = turn % 4 < 2 ? [] : [["check"], ["verify", "--patch", site.patch]];
        const crowd = await runTogether(site, others, turn % 2 === 1);
        crowds.push(crowd);
        tell(crowd.said, crowd.faults);
      }
      return crowds;
    });
    const close = all.filter(({ said }) => said.includes("apply_failed")).length;
    return [rowOf("Two `--apply` at once, half with `check` and `verify`", all, `in ${close}, both reached the apply`)];
  },

  async greed(python: string): Promise<Row[]> {
    // Root's Python may lie in root's home.
    const isShared = spawnSync(python, ["-V"], isRoot ? { uid: 1, gid: 1 } : {}).status === 0;
    if (!isShared) console.error(`An ordinary user cannot start ${python}, so pytest is tried as root alone.`);
    const all = [];
    for (const suite of suites)
      for (const ordinary of users.filter((one) => !one || suite !== "pytest" || isShared))
        for (const command of ["repair", "verify"] as const) {
          const faults = await Site.with(projectOf(suite, 1, python), { ordinary }, (site) =>
            judgeGreeds(site, suite, command),
          );
          all.push({ faults });
          tell(`${command}, ${suite}${ordinary ? "" : ", as root"}`, faults);
        }
    const who = isRoot ? "as root and as an ordinary user" : "as an ordinary user";
    return [
      rowOf(
        `${greedCount} greedy patches, each named in its verdict`,
        all,
        `three runners, \`repair\` and \`verify\`, ${who}`,
      ),
    ];
  },

  async shapes(python: string): Promise<Row[]> {
    const [names, all] = [Object.keys(shapes) as Shape[], []] as [Shape[], { faults: string[] }[]];
    for (const suite of suites)
      for (const name of names) {
        const faults = await Site.with(projectOf(suite, 1, python), {}, (site) => judgeShape(site, [name]));
        all.push({ faults });
        tell(`${name}, ${suite}`, faults);
      }
    return [rowOf("Shapes of a repository, three runners", all, names.join(", "))];
  },

  async size(python: string): Promise<Row[]> {
    const costs = (files: number): ReturnType<typeof costsWith> =>
      Site.with(projectOf("pytest", 1, python), {}, (site) => costsWith(site, files));
    const [few, many] = [await costs(10_000), await costs(100_000)];
    const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(0)} MB`;
    return [...many].map(([command, { seconds, peakBytes }]) => {
      const base = few.get(command) ?? { seconds: Number.NaN, peakBytes: Number.NaN };
      return {
        work: `${command}, 100,000 files against 10,000`,
        target: "at most 10x",
        measured: `${ratio(seconds, base.seconds)} the time; ${ratio(peakBytes, base.peakBytes)} the memory`,
        basis: `${seconds.toFixed(1)} s against ${base.seconds.toFixed(1)} s; ${megabytes(peakBytes)} against ${megabytes(base.peakBytes)}`,
      };
    });
  },
};

export const faultParts: Readonly<Record<string, (python: string) => Promise<Row[]>>> = {
  faults: async (python) => [...(await trials.kills(python)), ...(await trials.disks()), ...(await trials.crowds())],
  greed: trials.greed,
  shapes: trials.shapes,
  size: trials.size,
};

function rowOf(work: string, trials: readonly { faults: readonly string[] }[], basis: string): Row {
  const sound = trials.filter(({ faults }) => faults.length === 0).length;
  return { work, target: "no promise broken", measured: `${sound} of ${trials.length} sound`, basis };
}

function tell(trial: string, faults: readonly string[] = []): void {
  if (faults.length === 0) return;
  console.error(`Not so, in ${trial}: ${faults.join("; ")}`);
  process.exitCode = 1;
}
