import { readFileSync } from "node:fs";
import { ifPresent } from "./errors.ts";

/**
 * Names a process, so that a later run can tell whether what it left is abandoned. The start time is part of the
 * name because ids are reused: in a container, every run may get the same one.
 */
export function ownerName(pid = process.pid): string {
  return `${pid}-${statusOf(pid)?.startedAt ?? 0}`;
}

export function isRunning(owner: string): boolean {
  const pid = Number.parseInt(owner, 10);
  const status = statusOf(pid);
  if (status) return status.state !== "Z" && owner === `${pid}-${status.startedAt}`;
  // Not every system has a /proc.
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function statusOf(pid: number): { state?: string; startedAt?: string } | undefined {
  const line = ifPresent(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = line?.slice(line.lastIndexOf(")") + 2).split(" ");
  return fields && { state: fields[0], startedAt: fields[19] };
}
