import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { SetupError } from "../../support/errors.ts";
import type { Address } from "./address.ts";
import { asListed } from "./allow-list.ts";
import { isPublicAddress } from "./public-address.ts";

/** What the operator of a server lets callers reach. It comes with the `Context`, so no caller can send it. */
export interface RemoteRestriction {
  /** As `https://host/owner/repo` or `https://host/owner/*`. Only these are run; `inspect` takes any public URL too. */
  readonly allowed: readonly string[];
  /** Ceilings on the callers' options of the same names. Without them, the options' defaults are the ceilings. */
  readonly maxDownloadBytes?: number;
  readonly downloadTimeout?: number;
}

/** How an address may be fetched. */
export interface Access {
  readonly address: Address;
  readonly followsRedirects: boolean;
  /** Set where nobody vouches for the host: it gets none of the user's git settings or credentials. */
  readonly stranger?: {
    /** `HOST:PORT:ADDRESS,...`, so that a second look-up cannot give another answer than the one we checked. */
    readonly resolved: string | undefined;
  };
}

export async function accessTo(
  address: Address,
  restriction: RemoteRestriction | undefined,
  runsCode: boolean,
): Promise<Access> {
  if (!restriction) return { address, followsRedirects: true };
  const refuse = (why: string): SetupError =>
    new SetupError("repository_not_allowed", `${address.url} is refused: ${why}. Ask the operator to allow it.`);
  if (address.credentials) throw refuse("this server takes no credentials in a URL");
  const listed = asListed(address, restriction.allowed);
  if (listed) return { address: listed, followsRedirects: false };
  if (runsCode) throw refuse("it is not on this server's allow-list");
  if (!address.transport.startsWith("http"))
    throw refuse("a repository that is not on the allow-list can be inspected only over https or http");

  const { hostname, port } = new URL(address.url);
  const host = hostname.replace(/^\[|\]$/g, "");
  const found = (await lookup(host, { all: true }).catch(() => [])).map((answer) => answer.address);
  // One answer for both, or a caller could learn which names exist inside.
  if (found.length === 0 || !found.every(isPublicAddress)) throw refuse("its host has no public address");
  const list = found.map((ip) => (isIP(ip) === 6 ? `[${ip}]` : ip)).join(",");
  const resolved = isIP(host) ? undefined : `${host}:${port || (address.transport === "https" ? 443 : 80)}:${list}`;
  return { address, followsRedirects: false, stranger: { resolved } };
}
