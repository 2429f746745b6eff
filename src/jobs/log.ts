import { hostname } from "node:os";
import { inertJson } from "../support/text.ts";

type Write = (message: string, fields?: Readonly<Record<string, unknown>>) => void;

function writerAt(level: string): Write {
  return (msg, { err, ...fields } = {}) => {
    const origin = { level, time: new Date().toISOString(), pid: process.pid, hostname: hostname() };
    // An error's other fields can hold a request, or a command with its password.
    const line = { ...origin, ...fields, err: err instanceof Error ? err.stack : err && String(err), msg };
    process.stderr.write(`${inertJson(JSON.stringify(line))}\n`);
  };
}

/** A server's log: one JSON object a line, on standard error. */
export const log = { info: writerAt("info"), warn: writerAt("warn"), error: writerAt("error") };

/** Enough to find a job by, and too little to ask for it. */
export function nameInLog(id: string): string {
  return id.slice(0, 12);
}
