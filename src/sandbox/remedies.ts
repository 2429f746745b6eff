import { existsSync, readFileSync } from "node:fs";
import { ifPresent, SetupError } from "../support/errors.ts";
import { lastLines } from "../support/text.ts";

export const lastResort = "On a disposable host only, --sandbox none runs the tests with no isolation.";

const appArmorRemedy =
  "run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`, or load an AppArmor profile that grants `userns` to unshare and bwrap (docs/sandbox.md has one)";
const containerRemedy =
  "`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined` (in Podman, the last is `unmask=ALL`)";

type Remedies = readonly (readonly [symptom: RegExp, remedy: string])[];

const bubblewrapRemedies: Remedies = [
  [
    /mount.* proc|\/proc.*not permitted/i,
    `A container is masking /proc. Start it with ${containerRemedy}, or run on the host.`,
  ],
  [
    /overlay|\/sys\/merged/i,
    "The copy-on-write layer needs Linux 5.11 or later, and a project folder with no other file system mounted inside it.",
  ],
  [
    /RTM_NEWADDR|uid.map|gid.map|setgroups|unshare|namespace|not permitted|permission denied/i,
    `User namespaces are restricted. On Ubuntu that is AppArmor: ${appArmorRemedy}. In a container, start it with ${containerRemedy}.`,
  ],
];

const engineRemedies: Remedies = [
  [/no space left/i, "A disk is full. Free some space in TMPDIR, and where the engine keeps its images."],
  [
    /permission denied.*(socket|\.sock)/i,
    "You may not use Docker's socket. Join the `docker` group, or install Podman.",
  ],
  [/cannot connect|failed to connect|daemon running/i, "Start Docker, or run `podman machine start`."],
  [
    /source path does not exist|mounts denied|statfs/i,
    "The engine cannot see this machine's files. Share the project, patchwarden and TMPDIR with its virtual machine; an engine on another host will not do.",
  ],
  [
    /subuid|newuidmap|insufficient UIDs/i,
    "Rootless containers need the uidmap package, and a range in /etc/subuid and /etc/subgid.",
  ],
  [/not found|no such file/i, "An image needs sh, cp, env, find, grep, stat and tar."],
];

function failure(what: string, output: string, remedies: Remedies): SetupError {
  const remedy = remedies.find(([symptom]) => symptom.test(output))?.[1] ?? "";
  const said = lastLines(output, 3) || "it gave no reason";
  return new SetupError("sandbox_unavailable", `${what} could not start (${said}). ${remedy}`.trim());
}

export function sandboxFailure(output: string): SetupError {
  return failure("The bubblewrap sandbox", output, bubblewrapRemedies);
}

export function containerFailure(output: string, what = "A container"): SetupError {
  return failure(what, output, engineRemedies);
}

export function missingProgram(name: string): SetupError {
  const packages = name === "bwrap" ? "bubblewrap" : "util-linux and coreutils";
  return new SetupError(
    "sandbox_unavailable",
    process.platform === "linux"
      ? `The bubblewrap sandbox needs \`${name}\`, which is not on PATH. Install the ${packages} package, for example with \`sudo apt-get install\`.`
      : "The bubblewrap sandbox needs Linux.",
  );
}

/** What this machine's own settings say stands in bubblewrap's way, each with its fix. `top` is the file system's root. */
export function obstacles(top = ""): string[] {
  const setting = (name: string): string | undefined =>
    ifPresent(() => readFileSync(`${top}/proc/sys/${name}`, "utf8").trim());
  const isInContainer = ["/.dockerenv", "/run/.containerenv"].some((sign) => existsSync(top + sign));
  const switchedOff = Object.entries({ "user/max_user_namespaces": 15000, "kernel/unprivileged_userns_clone": 1 })
    .filter(([name]) => setting(name) === "0")
    .map(([name, on]) => `User namespaces are switched off: run \`sudo sysctl -w ${name.replace("/", ".")}=${on}\`.`);
  return [
    ...(isInContainer
      ? [
          `This is a container, and by default one forbids user namespaces and masks /proc. Start it with ${containerRemedy}.`,
        ]
      : []),
    ...(setting("kernel/apparmor_restrict_unprivileged_userns") === "1"
      ? [`AppArmor restricts user namespaces here, as on Ubuntu since 23.10. On the host, ${appArmorRemedy}.`]
      : []),
    ...switchedOff,
  ];
}
