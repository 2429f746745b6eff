import { readFileSync, writeFileSync } from "node:fs";
import { once } from "../support/collections.ts";

/** How the caller appears inside the sandbox's user namespace. */
export interface Identity {
  /** Writes the namespace's id maps. */
  map(pid: number): void;
  /** Whether the mount script must first become the namespace's root, and guard the host's device files. */
  readonly privileged: boolean;
  readonly bubblewrapFlags: readonly string[];
}

export const nobody = 65534;
const allIds = 4294967295;

/**
 * Root and nobody trade places: tests keep root's reach over files of any owner in their layer,
 * while the host sees an unprivileged user, to whom the kernel's process limit applies.
 */
const root: Identity = {
  privileged: true,
  bubblewrapFlags: ["CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_CHOWN"]
    .flatMap((capability) => ["--cap-add", capability])
    .concat("--remount-ro", "/proc"),
  map(pid) {
    const swapped = `0 ${nobody} 1\n1 1 ${nobody - 1}\n${nobody} 0 1\n${nobody + 1} ${nobody + 1} ${allIds - nobody - 1}\n`;
    for (const map of ["uid_map", "gid_map"]) writeFileSync(`/proc/${pid}/${map}`, swapped);
  },
};

/** Root only while mounting; a second namespace gives the tests the user's own ids back. */
function ordinaryUser(uid: number, gid: number): Identity {
  return {
    privileged: false,
    bubblewrapFlags: ["--unshare-user", "--uid", String(uid), "--gid", String(gid)],
    map(pid) {
      writeFileSync(`/proc/${pid}/setgroups`, "deny");
      writeFileSync(`/proc/${pid}/uid_map`, `0 ${uid} 1`);
      writeFileSync(`/proc/${pid}/gid_map`, `0 ${gid} 1`);
    },
  };
}

/**
 * A fork server writes id maps, which takes a writable `/proc`, so under root it gets none of root's reach over files.
 * The one capability lets it map id 0 to itself.
 */
export function nurseryIdentity(): Identity {
  const identity = currentIdentity();
  const flags = identity.privileged ? [] : identity.bubblewrapFlags;
  return {
    ...identity,
    bubblewrapFlags: [...flags, ...(process.geteuid?.() === 0 ? ["--cap-add", "CAP_SETFCAP"] : [])],
  };
}

export const currentIdentity: () => Identity = once(() => {
  const [uid, gid] = [process.geteuid?.() ?? nobody, process.getegid?.() ?? nobody];
  // Root of a rootless container owns only a few ids, like any user.
  const ownsAllIds = uid === 0 && readFileSync("/proc/self/uid_map", "utf8").includes(String(allIds));
  return ownsAllIds ? root : ordinaryUser(uid, gid);
});
