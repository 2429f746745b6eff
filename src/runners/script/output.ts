import { BoundedLog } from "../../sandbox/bounded-log.ts";
import type { Execution } from "../../sandbox/sandbox.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Task } from "../task.ts";
import type { Workshop } from "../workshop.ts";

const endMark = "patchwarden: the command has ended";

/** The mark ends the pipe, which a server that the command left running would hold open. */
const script = [
  `code=$({ { /bin/sh -c "$1" 3>&- 5>&-; echo $? >&5; printf '\\n%s\\n' '${endMark}'; } |`,
  `LC_ALL=C sed -n -e '/^${endMark}$/q' -e p >&3; } 5>&1)`,
  'exit "$code"',
].join("\n");

/** Runs a shell command and keeps all its standard output, of which a log has only the start and the end. */
export async function runWithOutput(
  command: string,
  files: Snapshot,
  task: Omit<Task, "command">,
  workshop: Workshop,
): Promise<{ execution: Execution; output: string }> {
  const lines: string[] = [];
  let room = workshop.limits.outputBytes;
  const flood = new AbortController();
  const execution = await workshop.run(files, {
    ...task,
    command: ["/bin/sh", "-c", script, "sh", command],
    signal: AbortSignal.any([flood.signal, task.signal ?? []].flat()),
    onReport(line) {
      if (room < 0) return;
      room -= Buffer.byteLength(line) + 1;
      if (room < 0) flood.abort();
      else lines.push(line);
    },
  });
  const output = lines.join("\n");
  const log = new BoundedLog();
  log.add(Buffer.from(output));
  return {
    output,
    execution: {
      ...execution,
      command: ["/bin/sh", "-c", command],
      ending: flood.signal.aborted ? "output_limit" : execution.ending,
      log: `${log.toString().trimEnd()}\n${execution.log}`.trim(),
    },
  };
}
