import { devNull } from "node:os";
import { dirname } from "node:path";
import { mebibyte } from "../../support/units.ts";
import { asVariables, type Setting } from "../git.ts";
import type { Access } from "./access.ts";

const inert: readonly Setting[] = [
  ["core.hooksPath", devNull],
  ["core.fsmonitor", "false"],
  ["core.attributesFile", devNull],
  ["core.autocrlf", "false"],
  ["core.sparseCheckout", "false"],
  ["core.protectHFS", "true"],
  ["core.protectNTFS", "true"],
  ["submodule.recurse", "false"],
  ["fetch.recurseSubmodules", "false"],
  // Neither may outlive the download, nor may a server send us to fetch elsewhere.
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
  ["transfer.bundleURI", "false"],
  // One growing pack is cheap to measure, and stays compressed.
  ["fetch.unpackLimit", "1"],
  ["credential.interactive", "false"],
];

/** Of git's own variables, those that say how to reach a server. The rest may be meant for another repository. */
const forUsers = /^(?!GIT_)|^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$|SSH|SSL_|PROXY_|EXEC_PATH$)/;
const forStrangers = /^(PATH|TMPDIR|(https?|all|no)_proxy|(GIT_SSL_CA|SSL_CERT_)\w+|GIT_EXEC_PATH)$/i;

/** The environment in which git downloads into `folder`: it runs nothing of the repository's, and asks nobody. */
export function environmentFor(access: Access, folder: string, mostBytes: number): NodeJS.ProcessEnv {
  const { address, stranger, followsRedirects } = access;
  const { transport, credentials } = address;
  const inherited = Object.entries(process.env).filter(([name]) => (stranger ? forStrangers : forUsers).test(name));
  const settings: Setting[] = [...inert];
  // A setting for one URL outranks a general one, so the user's own could otherwise turn redirects on again.
  for (const scope of transport.startsWith("http") ? ["http", `http.${address.url}`] : [])
    settings.push([`${scope}.followRedirects`, followsRedirects ? "initial" : "false"]);
  if (stranger?.resolved) settings.push(["http.curloptResolve", stranger.resolved]);
  // By way of the environment they are in no command line and no file. The empty helper keeps others from storing them.
  const answer = `!f() { printf 'username=%s\\npassword=%s\\n' "$PATCHWARDEN_USERNAME" "$PATCHWARDEN_PASSWORD"; }; f`;
  if (credentials)
    settings.push(["credential.helper", ""], [`credential.${transport}://${address.server}.helper`, answer]);
  return {
    ...Object.fromEntries(inherited),
    ...asVariables(settings),
    ...(stranger && { HOME: devNull, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" }),
    ...(credentials && { PATCHWARDEN_USERNAME: credentials.username, PATCHWARDEN_PASSWORD: credentials.password }),
    // A user's `insteadOf` often turns one of the two safe transports into the other.
    GIT_ALLOW_PROTOCOL: stranger ? transport : `${transport}:https:ssh`,
    GIT_CEILING_DIRECTORIES: dirname(folder),
    // A few bytes of a pack can claim to unpack to any size.
    GIT_ALLOC_LIMIT: String(Math.max(mostBytes, 64 * mebibyte)),
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_ASKPASS: "",
    SSH_ASKPASS_REQUIRE: "never",
    GCM_INTERACTIVE: "never",
    LC_ALL: "C",
  };
}
