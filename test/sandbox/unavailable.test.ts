import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { check } from "../../src/operations/check.ts";
import { repair } from "../../src/operations/repair.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { obstacles } from "../../src/sandbox/remedies.ts";
import { findProgram } from "../../src/support/places.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, readRunFile } from "../support/project.ts";
import { scratchForTest } from "./jobs.ts";

afterEach(() => vi.unstubAllEnvs());

function stubBubblewrap(script, engines = ["docker", "podman"]) {
  const down = engines.map((name) => [name, "#!/bin/sh\necho Cannot connect to the daemon >&2; exit 1"]);
  const folder = folderWith({ bwrap: `#!/bin/sh\n${script}\n`, ...Object.fromEntries(down) });
  chmodSync(folder, 0o755);
  for (const name of ["bwrap", ...engines]) chmodSync(join(folder, name), 0o755);
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
}

/** Its script leaves a mark on the host if it ever runs unsandboxed. */
function telltaleProject() {
  const mark = join(folderWith(), "ran");
  return { mark, repo: folderWith({ "check.sh": `#!/bin/sh\ntouch ${mark}; exit 1` }), publicTest: "check.sh" };
}

it("names the package where bubblewrap is not installed", async () => {
  vi.stubEnv("PATH", folderWith());
  await expect(openSandbox("bubblewrap", scratchForTest())).rejects.toMatchObject({
    code: "sandbox_unavailable",
    message: expect.stringContaining("`bwrap`, which is not on PATH"),
  });
});

it.each([
  [{ "proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n" }, ["apparmor_restrict_unprivileged_userns=0"]],
  [
    { ".dockerenv": "", "proc/sys/user/max_user_namespaces": "0\n" },
    ["systempaths=unconfined", "user.max_user_namespaces="],
  ],
  [{ "proc/sys/kernel/apparmor_restrict_unprivileged_userns": "0\n" }, []],
])("reads what hinders bubblewrap from %j", (files, fixes) => {
  expect(obstacles(folderWith(files))).toEqual(fixes.map((fix) => expect.stringContaining(fix)));
});

describe.skipIf(lacks("sandbox"))("a bubblewrap that cannot start", () => {
  it.each(["loopback: Failed RTM_NEWADDR: Operation not permitted", "setting up uid map: Permission denied"])(
    "field case: and says %j gets the AppArmor remedy, and nothing runs",
    async (complaint) => {
      stubBubblewrap(`echo "bwrap: ${complaint}" >&2; exit 1`);
      const { mark, ...options } = telltaleProject();
      const result = await check(options);
      expect([result.verdict, ...codesOf(result)]).toEqual(["inconclusive", "sandbox_unavailable"]);
      expect(result.reasons[0].message).toContain(complaint);
      expect(result.reasons[0].message).toContain("AppArmor");
      expect(result.reasons[0].message).toContain("Start Docker");
      expect(existsSync(mark)).toBe(false);
    },
  );

  it.skipIf(lacks("container"))("gives way to a container, and the evidence says so", async () => {
    stubBubblewrap("echo bwrap: setting up uid map: Permission denied >&2; exit 1", []);
    const { mark, ...options } = telltaleProject();
    const evidence = JSON.stringify(readRunFile(await check(options), "evidence.json"));
    expect(evidence).toMatch(/"sandbox":"container".*"image":null/);
    expect(evidence).toContain("touch: cannot touch");
    expect(existsSync(mark)).toBe(false);
  });

  it("field case: only with --proc is caught before any proposer is asked", async () => {
    const refusal = `echo "bwrap: Can't mount proc on /newroot/proc: Operation not permitted" >&2; exit 1`;
    stubBubblewrap(`case " $* " in *" --proc "*) ${refusal};; esac; exec ${findProgram("bwrap")} "$@"`);
    const { mark, ...options } = telltaleProject();
    const events = [];
    const result = await repair(
      { ...options, modelCmd: `touch ${mark}` },
      { onEvent: ({ type }) => events.push(type) },
    );
    expect(codesOf(result)).toEqual(["sandbox_unavailable"]);
    expect(result.reasons[0].message).toContain("A container is masking /proc");
    expect(events).toEqual(["stopped"]);
    expect(existsSync(mark)).toBe(false);
  });
});
