import channel = require("./channel.cjs");
import compiled = require("./compiled.cjs");

type Caller = compiled.Place;

const { captureStackTrace } = Error;
const { defineProperty, getOwnPropertyDescriptor } = Object;

function toCaller(site: NodeJS.CallSite): Caller | undefined {
  const name = site.getFileName() ?? "";
  // Node's own frames, and those of evaluated text, have no path.
  const file = /^(\/|file:)/.test(name) ? channel.projectPath(name) : undefined;
  if (file === undefined) return undefined;
  const line = site.getLineNumber() ?? 0;
  const matters = channel.request.probe === "covered" || (!channel.request.glance && compiled.holdsChange(file));
  return matters ? compiled.placeOf(file, line - 1, (site.getColumnNumber() ?? 1) - 1) : { file, line };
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
  // Where a transform has left no way back to the line, the whole changed file counts.
  return caller !== undefined && added !== undefined && (added.has(caller.line) || caller.line === 0);
}

export = { callSites, projectCallers, isAdded };
