import { openSync, readdirSync, readFileSync } from "node:fs";
import { once, times } from "../support/collections.ts";
import { ifPresent } from "../support/errors.ts";

const closeOnExec = 0o2000000;

/** Descriptors that our own caller left open, and that a child would inherit: each is a way to a host file. */
const inherited = once((): number[] =>
  (ifPresent(() => readdirSync("/proc/self/fdinfo")) ?? []).map(Number).filter((fd) => {
    const flags = /^flags:\s*(\d+)/m.exec(ifPresent(() => readFileSync(`/proc/self/fdinfo/${fd}`, "utf8")) ?? "");
    return flags !== null && (Number.parseInt(flags[1] ?? "", 8) & closeOnExec) === 0;
  }),
);

const devNull = once((): number => openSync("/dev/null", "r"));

/** A `stdio` option that gives a child this many pipes, and `/dev/null` in place of anything inherited. */
export function pipesOnly(pipes: number): ("pipe" | "ignore" | number)[] {
  return times(Math.max(pipes, ...inherited().map((fd) => fd + 1)), (fd) => {
    if (fd < pipes) return "pipe";
    return inherited().includes(fd) ? devNull() : "ignore";
  });
}
