import util = require("node:util");

/** What was thrown, with its causes, in words that are the same in every run. */
function describe(error: unknown): string {
  const chain: string[] = [];
  for (let link = error; link !== undefined && link !== null && chain.length < 5; link = (link as Error).cause) {
    if ((link as { code?: string }).code === "ERR_TEST_FAILURE" && (link as Error).cause !== undefined) continue;
    const { name, message } = link as Error;
    chain.push(
      typeof message === "string" ? `${name}: ${message}` : typeof link === "object" ? "an object" : String(link),
    );
  }
  // An assertion's first line only announces the values that follow.
  return util
    .stripVTControlCharacters(chain.join("\ncaused by "))
    .replace(/:\n\n(?=.*\n?$)/, ": ")
    .slice(0, 4000);
}

export = { describe };
