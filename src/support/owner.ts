import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { once } from "./collections.ts";
import { ifPresent } from "./errors.ts";

/** The start time is part of it because ids are reused: in a container, every run may get the same one. */
const self = once(() => `${process.pid}-${statusOf(process.pid)?.startedAt ?? 0}`);

/** A new name that tells which process made it, so that a later run can see whether it is abandoned. */
export function ownedName(prefix = ""): string {
  return `${prefix}${self()}-${randomBytes(4).toString("hex")}`;
}

/** Whether the process that made this name, given less its prefix, is still there. */
export function hasLivingOwner(name: string): boolean {
  const [, pid, startedAt] = /^(\d+)-(\d+)[-.]/.exec(name) ?? [];
  if (!pid) return false;
  const status = statusOf(Number(pid));
  if (status) return status.state !== "Z" && status.startedAt === startedAt;
  // Not every system has a /proc.
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** The paths in the folder that `ownedName(prefix)` named in a process that has since ended. */
export function abandonedIn(folder: string, prefix = ""): string[] {
  const isOwned = (name: string): boolean => name.startsWith(prefix) && /^\d+-\d+[-.]/.test(name.slice(prefix.length));
  return (ifPresent(() => readdirSync(folder)) ?? [])
    .filter((name) => isOwned(name) && !hasLivingOwner(name.slice(prefix.length)))
    .map((name) => join(folder, name));
}

function statusOf(pid: number): { state?: string; startedAt?: string } | undefined {
  const line = ifPresent(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = line?.slice(line.lastIndexOf(")") + 2).split(" ");
  return fields && { state: fields[0], startedAt: fields[19] };
}
