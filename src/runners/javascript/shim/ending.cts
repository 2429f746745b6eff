import util = require("node:util");
import channel = require("./channel.cjs");
import failures = require("./failures.cjs");

/** Says how the runner's process ended. Its exit code says nothing here: a canary fails, and so may a threshold. */
let state: "running" | "finished" | "handed_over" = "running";
let failure: string | undefined;
let complaint = "";

/** For a failure that belongs to no one file. */
function fail(error: unknown): void {
  failure ??= failures.describe(error);
}

function finish(how: typeof state = "finished"): void {
  state = how;
}

function giveUp(reason: string): never {
  channel.send({ type: "end", failure: reason });
  process.exit(1);
}

/** In Node's own words, which the referee takes for a dependency that is not installed. */
function lacks(name: string): never {
  return giveUp(`Cannot find module '${name}'`);
}

function reportAtExit(before?: (code: number) => void): void {
  // A runner that cannot start, for a broken setting say, tells why only here.
  const { write } = process.stderr;
  process.stderr.write = function (this: unknown, ...args: unknown[]) {
    if (complaint.length < 2000) complaint += String(args[0]);
    return Reflect.apply(write, this, args);
  };
  process.on("uncaughtExceptionMonitor", (error) => {
    complaint = failures.describe(error);
  });
  process.on("exit", (code) => {
    if (state === "handed_over") return;
    before?.(code);
    const lines = util.stripVTControlCharacters(complaint).split("\n");
    const said = lines.filter((line) => /\w/.test(line) && !/^\s+at |^\(node:\d+\)/.test(line)).join("\n");
    const early = `the runner ended with exit code ${code} before it had finished${said && `: ${said.trim()}`}`;
    channel.send({ type: "end", failure: failure ?? (state === "finished" ? undefined : early) });
  });
}

export = { fail, finish, giveUp, lacks, reportAtExit };
