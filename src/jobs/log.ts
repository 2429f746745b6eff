import { destination, type Logger, pino, stdTimeFunctions } from "pino";
import { messageOf } from "../support/errors.ts";

export type Log = Logger;

/** One JSON object a line, on standard error. */
export function openLog(): Log {
  return pino(
    {
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      // An error's other fields can hold a request, or a command with its password.
      serializers: { err: (error) => (error instanceof Error ? error.stack : messageOf(error)) },
    },
    destination({ dest: 2, sync: true }),
  );
}

/** Enough to find a job by, and too little to ask for it. */
export function nameInLog(id: string): string {
  return id.slice(0, 12);
}
