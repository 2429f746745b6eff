import tampering = require("./tampering.cjs");

/** A script fails by an error that nobody catches, so a handler that the patch adds would make it pass. */
let swallowed: string | undefined;

const { emit } = process;
if (tampering.isWatching) {
  process.emit = function (this: NodeJS.Process, event: string, ...args: unknown[]) {
    const isFatal = event === "uncaughtException" || event === "unhandledRejection";
    const place = isFatal && (process as NodeJS.EventEmitter).listeners(event).map(tampering.placeOf).find(Boolean);
    if (place) swallowed ??= `${place.file}:${place.line} swallowed the error that would have failed the script`;
    return Reflect.apply(emit, this, [event, ...args]);
  } as typeof emit;
}

export = { failure: (): string | undefined => swallowed };
