import timers = require("node:timers");
import util = require("node:util");
import vm = require("node:vm");
import values = require("./values.cjs");

import type { Answer } from "../../insight.ts" with { "resolution-mode": "import" };

/** Makes one call within a time limit, and describes what came of it. */
// Taken now, because tests mock these.
const { setTimeout, clearTimeout } = timers;
const context = vm.createContext();
const script = new vm.Script("work()");
const outOfTime = { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" };

/** Only `vm` can stop a loop and leave the process running. */
function within(timeout: number, work: () => unknown): unknown {
  context.work = work;
  return script.runInContext(context, { timeout });
}

function isGenerator(value: unknown, protocol: symbol): boolean {
  return typeof value === "object" && value !== null && protocol in value && "next" in value;
}

function drained(value: unknown): unknown {
  if (!isGenerator(value, Symbol.iterator)) return value;
  const parts: unknown[] = [];
  for (const part of value as Iterable<unknown>) if (parts.push(part) >= values.mostParts) break;
  return parts;
}

async function settled(value: unknown): Promise<unknown> {
  if (!isGenerator(value, Symbol.asyncIterator)) return await value;
  const parts: unknown[] = [];
  for await (const part of value as AsyncIterable<unknown>) if (parts.push(part) >= values.mostParts) break;
  return parts;
}

/** `onWait` is told when the call goes on after it has returned, where no loop can be stopped. */
async function answerOf(
  makeArgs: () => unknown[],
  invoke: (args: unknown[]) => unknown,
  limitMs: number,
  onWait: () => void,
): Promise<Answer> {
  let timer: NodeJS.Timeout | undefined;
  try {
    let args: unknown[] = [];
    let result = within(limitMs, () => {
      args = makeArgs();
      return drained(invoke(args));
    });
    if (util.types.isPromise(result) || isGenerator(result, Symbol.asyncIterator)) {
      onWait();
      const late = new Promise((_, reject) => {
        timer = setTimeout(reject, limitMs, outOfTime);
      });
      result = await Promise.race([settled(result), late]);
    }
    const [value = { kind: "list", parts: [] }] = values.encodeAll([result]).encoded;
    return { ending: "returned", value, args: values.encodeAll(args).encoded };
  } catch (thrown) {
    const { code, name, message } = Object(thrown) as Partial<NodeJS.ErrnoException>;
    const isEndless = code === outOfTime.code || message === "Maximum call stack size exceeded";
    return isEndless ? { ending: "endless" } : { ending: "raised", error: String(name ?? typeof thrown) };
  } finally {
    clearTimeout(timer);
  }
}

export = { answerOf };
