import { total } from "../../support/collections.ts";
import { kibibyte } from "../../support/units.ts";
import { keeperId } from "./launch.ts";

export interface Reading {
  readonly processes: readonly { pid: string; name: string; isRunning: boolean; memoryBytes: number }[];
  readonly diskBytes: number;
  readonly files: number;
  /** Whether the keeper could not start a process. */
  readonly isCrowded: boolean;
}

/** `grep`'s lines from the files of `/proc`, as the named values of each process. */
export function fieldsByProcess(lines: readonly string[]): Map<string, (name: string) => string[]> {
  const matches = lines.flatMap((line) => {
    const [, pid, name, value = ""] = /^\/proc\/(\d+)\/\w+:(\w+):[ \t]*(.*)$/s.exec(line) ?? [];
    return pid ? [{ pid, name, value }] : [];
  });
  return new Map(
    [...Map.groupBy(matches, ({ pid }) => pid)].map(([pid, fields]) => [
      pid,
      (wanted) => fields.filter(({ name }) => name === wanted).map(({ value }) => value),
    ]),
  );
}

export function bytesIn(kilobytes: readonly string[]): number {
  return total(kilobytes.map((text) => Number.parseInt(text, 10) * kibibyte));
}

/** Of the job's living processes, and of all its disks together. */
export function parseReading(lines: readonly string[]): Reading {
  const processes = [...fieldsByProcess(lines)]
    .filter(
      ([, field]) => Number.parseInt(field("Uid").join(), 10) !== keeperId && !/^[ZX]/.test(field("State").join()),
    )
    .map(([pid, field]) => ({
      pid,
      name: field("Name").join(),
      isRunning: field("State").join().startsWith("R"),
      memoryBytes: bytesIn([...field("VmRSS"), ...field("VmSwap")]) - bytesIn(field("RssFile")),
    }));
  const disks = lines
    .filter((line) => line.startsWith("disk "))
    .map((line) => {
      const [size = 0n, blocks = 0n, free = 0n, files = 0n, freeFiles = 0n] = line.split(" ").slice(1).map(BigInt);
      return { bytes: Number((blocks - free) * size), files: Number(files - freeFiles) };
    });
  return {
    processes,
    diskBytes: total(disks.map(({ bytes }) => bytes)),
    files: total(disks.map(({ files }) => files)),
    isCrowded: lines.includes("crowded"),
  };
}
