import threads = require("node:worker_threads");

/** A timer that fires even while the main thread loops: another thread breaks in through the inspector. */
const ringer = `
const { parentPort } = require("node:worker_threads");
let timer;
parentPort.on("message", (delayMs) => {
  clearTimeout(timer);
  if (delayMs === undefined) return;
  timer = setTimeout(() => {
    const session = new (require("node:inspector").Session)();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: "globalThis[Symbol.for('patchwarden.alarm')]()" });
  }, delayMs);
});`;

/** Gives a function that sets the alarm, or with no delay clears it. `ring` runs on top of the interrupted stack. */
function create(ring: () => void): (delayMs: number | undefined) => void {
  let worker: threads.Worker | undefined;
  Reflect.set(globalThis, Symbol.for("patchwarden.alarm"), ring);
  return (delayMs) => {
    if (delayMs !== undefined) worker ??= new threads.Worker(ringer, { eval: true, execArgv: [] });
    worker?.unref();
    worker?.postMessage(delayMs);
  };
}

export = { create };
