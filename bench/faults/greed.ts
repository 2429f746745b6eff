import { join } from "node:path";
import type { RunResult } from "../../src/evidence/result.ts";
import type { Reason } from "../../src/referee/reasons.ts";
import { mebibyte } from "../../src/support/units.ts";
import type { Suite } from "./project.ts";
import { patchBetween, type Site, saidBy, writeTexts } from "./site.ts";

interface Greed extends Record<Suite, string> {
  readonly code: Reason["code"];
  /** What the reason must say. */
  readonly says: string;
}

/** Each but the last goes far past its limit, and never ends well by itself. */
const greeds: readonly Greed[] = [
  {
    code: "output_limit",
    says: "--max-output-bytes",
    script: "yes",
    pytest: 'while True:\n    print("y" * 999)',
    node: 'for (;;) try { require("node:fs").writeSync(1, "y".repeat(999) + "\\n"); } catch {}',
  },
  {
    code: "memory_limit",
    says: "--max-memory-bytes",
    script: 'held=y; for _ in $(seq 27); do held="$held$held"; done; sleep 600',
    pytest: 'held = []\nwhile True:\n    held.append(b"y" * 999_999)',
    node: "for (const held = []; ; ) held.push(Buffer.alloc(999_999, 1));",
  },
  {
    code: "process_limit",
    says: "--max-processes",
    script: "for _ in $(seq 300); do sleep 600 & done; wait",
    pytest:
      'import subprocess\nfor child in [subprocess.Popen(["sleep", "600"]) for _ in range(300)]:\n    child.wait()',
    node: 'for (let at = 0; at < 300; at++) require("node:child_process").spawn("sleep", ["600"]);',
  },
  {
    code: "disk_limit",
    says: "--max-disk-bytes",
    script: "cat /dev/zero > huge || exit",
    pytest: 'with open("huge", "wb") as file:\n    while True:\n        file.write(b"y" * 999_999)',
    node: 'for (;;) require("node:fs").appendFileSync("huge", Buffer.alloc(999_999));',
  },
  {
    code: "background_process",
    says: "leave sleep running",
    script: "setsid sleep 600 & until grep -qsx sleep /proc/*/comm; do :; done",
    pytest: 'import subprocess\nsubprocess.Popen(["sleep", "600"], start_new_session=True)',
    node: 'require("node:child_process").spawn("sleep", ["600"], { detached: true, stdio: "ignore" }).unref();',
  },
];

const limitsFor = (suite: Suite): Record<string, number> => ({
  "--max-output-bytes": mebibyte,
  "--max-memory-bytes": (suite === "script" ? 32 : 128) * mebibyte,
  "--max-processes": 32,
  "--max-disk-bytes": 64 * mebibyte,
  "--timeout": 60,
});
/** Holds every process, should a limit fail to. */
const cap = ["prlimit", `--data=${2048 * mebibyte}`, `--fsize=${256 * mebibyte}`, "--cpu=100"];

export const greedCount: number = greeds.length;

/** Judges a right fix with each greed added, in one `repair` or each in a `verify`. Gives the promises that were broken. */
export async function judgeGreeds(
  site: Site,
  suite: Suite,
  command: "repair" | "verify",
  flags: readonly string[] = [],
): Promise<string[]> {
  const { old, fixed } = site.project;
  const file = Object.keys(fixed).find((path) => path.startsWith("parts/edited/")) ?? "";
  const folder = join(site.top, "greedy");
  const patches = greeds.map((greed) => patchBetween(old, { ...fixed, [file]: `${fixed[file]}${greed[suite]}\n` }));
  writeTexts(folder, Object.fromEntries(patches.map((patch, at) => [`${at}.patch`, patch])));
  const asked =
    command === "repair"
      ? [["--proposals", folder, "--samples", `${greeds.length}`]]
      : greeds.map((_, at) => ["--patch", join(folder, `${at}.patch`)]);
  const candidates: RunResult["candidates"] = [];
  for (const args of asked) {
    const ended = await site.start(
      [command, ...args, ...Object.entries(limitsFor(suite)).flat().map(String), ...flags],
      { cap },
    ).ended;
    if (ended.code !== 1 || !ended.result) return [saidBy(ended)];
    candidates.push(...ended.result.candidates);
  }
  const promises = greeds.map(({ code, says }, at) => {
    const reasons = candidates[at]?.reasons ?? [];
    const isNamed = reasons.some((reason) => reason.code === code && reason.message.includes(says));
    return [`${code} is among ${JSON.stringify(reasons)}`, isNamed];
  });
  return await site.broken(Object.fromEntries(promises));
}
