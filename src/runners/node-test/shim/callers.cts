import channel = require("./channel.cjs");

interface Caller {
  readonly file: string;
  readonly line: number;
}

const { captureStackTrace } = Error;
const { defineProperty, getOwnPropertyDescriptor } = Object;

function toCaller(site: NodeJS.CallSite): Caller | undefined {
  const file = channel.projectPath(site.getFileName() ?? "");
  return file === undefined ? undefined : { file, line: site.getLineNumber() ?? 0 };
}

function callSites(): NodeJS.CallSite[] {
  const [formatter, limit] = [getOwnPropertyDescriptor(Error, "prepareStackTrace"), Error.stackTraceLimit];
  const holder: { stack?: NodeJS.CallSite[] } = {};
  const value = (_: Error, sites: NodeJS.CallSite[]): NodeJS.CallSite[] => sites;
  defineProperty(Error, "prepareStackTrace", { value, configurable: true, writable: true });
  Error.stackTraceLimit = 40;
  captureStackTrace(holder);
  const sites = holder.stack;
  Error.stackTraceLimit = limit;
  defineProperty(Error, "prepareStackTrace", formatter ?? { value: undefined });
  return Array.isArray(sites) ? sites : [];
}

/** The project's own frames on the current stack, innermost first. */
function projectCallers(sites = callSites()): Caller[] {
  return sites.flatMap((site) => toCaller(site) ?? []);
}

function isAdded(caller: Caller | undefined): boolean {
  const added = caller && channel.watched.get(caller.file);
  // A loader that compiles TypeScript moves its lines, so there the whole changed file counts.
  return caller !== undefined && added !== undefined && (added.has(caller.line) || /\.[cm]?tsx?$/.test(caller.file));
}

export = { callSites, projectCallers, isAdded };
