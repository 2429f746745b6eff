import { describe, expect, it } from "vitest";
import { mebibyte } from "../../src/support/units.ts";
import { lacks } from "../support/parts.ts";
import { callers, folderOf, useDriver } from "./callers.ts";
import { processesWith, runIn, uniqueSeconds } from "./jobs.ts";

// Each script goes a little past its limit and then waits, so only a limit that holds during the run can end it.
const excesses = [
  ["captured output", "output_limit", { outputBytes: mebibyte }, "exec > f; rm f; head -c 2000000 /dev/zero"],
  ["disk in /dev/shm", "disk_limit", { diskBytes: mebibyte }, "head -c 2000000 /dev/zero > /dev/shm/f"],
  ["empty files", "disk_limit", { diskBytes: mebibyte }, "cd /tmp; seq 2000 | xargs touch"],
  ["time", "timeout", { timeoutMs: 300 }, "trap '' TERM INT; setsid sleep $LONG & :"],
];

// `faults/greed.test.ts` follows these in bubblewrap, as each user and all the way to the verdict.
const plainExcesses = [
  ["output", "output_limit", { outputBytes: mebibyte }, "head -c 2000000 /dev/zero"],
  ["processes", "process_limit", { processes: 8 }, "for i in $(seq 12); do sleep $LONG & done"],
  ["disk in the project", "disk_limit", { diskBytes: mebibyte }, "head -c 2000000 /dev/zero > f"],
  [
    "memory",
    "memory_limit",
    { memoryBytes: 32 * mebibyte },
    "$NODE -e 'globalThis.held = Buffer.alloc(64e6, 1); setTimeout(() => {}, 6e5)'",
  ],
];

describe.skipIf(lacks("sandbox"))("limits", () => {
  const run = useDriver();

  describe.each(callers.filter(({ old }) => !old))("for $name", (caller) => {
    it.each(caller.kind ? [...plainExcesses, ...excesses] : excesses)(
      "too much %s ends as %s",
      async (_, ending, limits, script) => {
        const seconds = uniqueSeconds();
        const execution = await run(caller, folderOf(caller), `LONG=${seconds}; ${script}; sleep $LONG`, { limits });
        expect(execution).toMatchObject({ ending, exitCode: null, leaked: false });
        expect(processesWith(seconds)).toEqual([]);
      },
    );
  });

  it.each(callers.filter(({ old, kind }) => old || kind))(
    "names and kills a detached child that holds stdout, for $name",
    async (caller) => {
      const seconds = uniqueSeconds();
      const script = `setsid sleep ${seconds} & until grep -qx sleep /proc/*/comm; do :; done 2>/dev/null; exit 3`;
      const execution = await run(caller, folderOf(caller), script);
      expect(execution).toMatchObject({ ending: "exited", exitCode: 3, stragglers: ["sleep"], leaked: false });
      expect(processesWith(seconds)).toEqual([]);
    },
  );

  const [caller] = callers;

  it("field case: keeps memory flat and the log short while a job prints 1 GB", async () => {
    const script = "echo first; head -c 1000000000 /dev/zero; echo last";
    const execution = await run(caller, folderOf(caller), script, { limits: { outputBytes: 2e9 } });
    expect(execution.log).toMatch(/^first\n\0+\n\[\.\.\. 9999\d+ bytes cut \.\.\.\]\n\0+last\n$/);
    expect(execution.peakBytes).toBeLessThan(300 * mebibyte);
  });

  it("catches an excess that is over before anyone looks", async () => {
    const flood = await run(caller, folderOf(caller), "head -c 2000 /dev/zero", { limits: { outputBytes: 1000 } });
    expect(flood.ending).toBe("output_limit");
  });

  it("names a full disk though the job is stopped before anyone looks", async () => {
    const stop = new AbortController();
    const options = { limits: { diskBytes: mebibyte }, signal: stop.signal, onReport: () => stop.abort() };
    const execution = await runIn("bubblewrap", folderOf(caller), "cat /dev/zero > f; echo >&3; sleep 600", options);
    expect(execution.ending).toBe("disk_limit");
  });

  it("does not charge the layer to the job's disk", async () => {
    const options = { layer: { big: "x".repeat(2 * mebibyte) }, limits: { diskBytes: mebibyte } };
    const execution = await run(caller, folderOf(caller), "touch new && wc -c < big", options);
    expect(execution).toMatchObject({ ending: "exited", log: `${2 * mebibyte}\n` });
  });

  it("leaves room for a program's threads under a small process limit", async () => {
    const execution = await run(caller, folderOf(caller), "exec $NODE -p 1", { limits: { processes: 1 } });
    expect(execution).toMatchObject({ ending: "exited", exitCode: 0 });
  });

  it("gives the exit code of a job that signals its own process group", async () => {
    const execution = await run(caller, folderOf(caller), "trap 'exit 7' TERM; kill -TERM 0; sleep 600");
    expect(execution).toMatchObject({ ending: "exited", exitCode: 7 });
  });
});
