import { messageOf, SetupError } from "../../support/errors.ts";
import { type Address, parseAddress } from "./address.ts";

/** Whether an operator's list covers this URL. Entries are as `https://host/owner/repo` or `https://host/owner/*`. */
export function isAllowed(url: string, allowed: readonly string[]): boolean {
  checkAllowList(allowed);
  try {
    const address = parseAddress(url);
    return !address.credentials && asListed(address, allowed) !== undefined;
  } catch {
    return false;
  }
}

/** Throws for an entry that could never match, so that a server can refuse to start. */
export function checkAllowList(allowed: readonly string[]): void {
  allowed.forEach(parseEntry);
}

/**
 * The address in the operator's own spelling, and with the entry's credentials. Case is ignored, as most hosts
 * ignore it; where a host does not, it is still the listed repository that is fetched, and no namesake.
 */
export function asListed(address: Address, allowed: readonly string[]): Address | undefined {
  const parts = partsOf(address.path);
  for (const entry of allowed.map(parseEntry)) {
    if (entry.transport !== address.transport || entry.server !== address.server) continue;
    if (!entry.path.endsWith("*")) {
      if (keyOf(parts) === keyOf(partsOf(entry.path))) return { ...entry, ref: address.ref };
      continue;
    }
    const owner = partsOf(entry.path).slice(0, -1);
    const below = parts.slice(owner.length);
    const isUnder = owner.every((part, at) => part.toLowerCase() === parts[at]?.toLowerCase());
    if (!isUnder || below.length === 0 || !below.every(isPlainName)) continue;
    const fill = (pattern: string): string => pattern.slice(0, -1) + below.join("/");
    return { ...entry, url: fill(entry.url), path: fill(entry.path), ref: address.ref };
  }
  return undefined;
}

function parseEntry(text: string, index: number): Address {
  const refuse = (why: string): SetupError =>
    new SetupError("usage_error", `Entry ${index + 1} of the allow-list cannot be used. ${why}`);
  let entry: Address;
  try {
    entry = parseAddress(text);
  } catch (error) {
    throw refuse(messageOf(error));
  }
  if (entry.ref !== undefined) throw refuse("It covers a whole repository, so leave out the @REF.");
  if (entry.path.replace(/(^|\/)\*$/, "").includes("*")) throw refuse("A * may only be its whole last part.");
  return entry;
}

function partsOf(path: string): string[] {
  return path.replace(/^\//, "").split("/");
}

function keyOf(parts: readonly string[]): string {
  return parts
    .join("/")
    .toLowerCase()
    .replace(/\.git$/, "");
}

/** Servers differ on what `%252e`, `..;` and `~user` mean, and some of them mean another folder. */
function isPlainName(part: string): boolean {
  return /^(?!\.+(git)?$)[\w.][\w.+-]*$/.test(part);
}
