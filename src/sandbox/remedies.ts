import { SetupError } from "../support/errors.ts";
import { lastLines } from "../support/text.ts";

const lastResort = "On a disposable host only, --sandbox none runs the tests with no isolation.";

const remedies: readonly (readonly [RegExp, string])[] = [
  [
    /mount.* proc|\/proc.*not permitted/i,
    "A container is masking /proc. Start it with `--security-opt systempaths=unconfined --security-opt seccomp=unconfined --security-opt apparmor=unconfined`, or run on the host.",
  ],
  [
    /overlay|\/sys\/merged/i,
    "The copy-on-write layer needs Linux 5.11 or later, and a project folder with no other file system mounted inside it.",
  ],
  [
    /RTM_NEWADDR|uid.map|gid.map|setgroups|unshare|namespace|not permitted|permission denied/i,
    "User namespaces are restricted. On Ubuntu that is AppArmor: run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`, or load an AppArmor profile that grants `userns` to unshare and bwrap (docs/sandbox.md has one). In a container, start it with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined`.",
  ],
];

export function sandboxFailure(output: string): SetupError {
  const remedy = remedies.find(([symptom]) => symptom.test(output))?.[1] ?? "Run `patchwarden doctor` to see why.";
  const said = lastLines(output, 3) || "it gave no reason";
  return new SetupError("sandbox_unavailable", `The sandbox could not start (${said}). ${remedy} ${lastResort}`);
}

export function missingProgram(name: string): SetupError {
  const remedy =
    process.platform === "linux"
      ? `Install the ${name === "bwrap" ? "bubblewrap" : "util-linux and coreutils"} package, for example with \`sudo apt-get install\`.`
      : "The sandbox needs Linux.";
  return new SetupError(
    "sandbox_unavailable",
    `The sandbox needs \`${name}\`, which is not on PATH. ${remedy} ${lastResort}`,
  );
}
