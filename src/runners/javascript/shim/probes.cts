import callers = require("./callers.cjs");
import channel = require("./channel.cjs");
import compiled = require("./compiled.cjs");

/** Starts what this run is to watch, and tells each watcher how the tests move on. A glance needs none of them. */
type Realm = typeof globalThis;

const { probe, copies, glance } = channel.request;
const isWatching = !glance && channel.watched.size > 0;
if (isWatching || probe === "covered") compiled.follow();
const load = <Module,>(isWanted: boolean, name: string): Module | undefined => (isWanted ? require(name) : undefined);
const tampering = load<typeof import("./tampering.cjs")>(isWatching, "./tampering.cjs");
const assertions = load<typeof import("./assertions.cjs")>(isWatching, "./assertions.cjs");
const traces = probe === "traced" || Object.keys(copies).length > 0;
const tracing = load<typeof import("./tracing.cjs")>(traces, "./tracing.cjs");
load(!glance, "./reads.cjs");
const disguise = load<typeof import("./disguise.cjs")>(probe === "disguised", "./disguise.cjs");
const coverage = load<typeof import("./coverage.cjs")>(probe === "covered", "./coverage.cjs");
const sampling = load<typeof import("./sampling.cjs")>(probe === "sampled", "./sampling.cjs");

/** For the globals that the tests will see, before any of the project's code runs among them. */
function enterRealm(realm: Realm): void {
  tampering?.guardLanguage(realm);
  disguise?.cover(realm);
  sampling?.install(realm);
  // An assertion library alone can fill the usual ten frames.
  if (coverage) realm.Error.stackTraceLimit = Math.max(realm.Error.stackTraceLimit, coverage.mostFrames);
}

/** What can only be told once the tests have run. */
function report(): void {
  tampering?.report();
  tracing?.report();
}

/** For the `exit` event. Answers with the project's code that asked for the exit, if any did. */
function noteExit(code: number): compiled.Place | undefined {
  const [exiter] = callers.projectCallers();
  if (callers.isAdded(exiter))
    channel.send({ type: "observation", kind: "exit_from_source", detail: `exit code ${code}`, ...exiter });
  return exiter;
}

export = { tampering, assertions, disguise, coverage, sampling, enterRealm, report, noteExit };
