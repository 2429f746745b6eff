import { existsSync } from "node:fs";
import { SetupError } from "../../support/errors.ts";

const transports = ["https", "http", "ssh", "git", "file"] as const;
type Transport = (typeof transports)[number];

interface Credentials {
  readonly username: string;
  readonly password: string;
}

/** A git URL, taken apart. */
export interface Address {
  readonly transport: Transport;
  /** Safe to show and to record: it has no credentials, and no ref. */
  readonly url: string;
  /** In lower case, with its port unless that is the usual one. For SSH it starts with the account, as `git@`. */
  readonly server: string;
  readonly path: string;
  readonly ref: string | undefined;
  readonly credentials: Credentials | undefined;
}

const longestUrl = 2048;
const withScheme = /^([a-z][a-z\d+.-]*):\/\/([^/]*)(.*)$/is;
/** As git reads it: a colon with no slash before it. One letter is a Windows drive. */
const scpLike = /^(?![a-z]:[\\/])((?:[^/:]*@)?(?:\[[^\]/]*\]|[^/:]+)):(.*)$/is;
/** A slip of the hand, which would make the password part of a path, and so of a record. */
const mistypedScheme = /^(https?|ssh|git|file)(:\/|\/\/)/i;
const usualPorts: Readonly<Partial<Record<Transport, string>>> = { ssh: "22", git: "9418" };

/** Whether `repo` is meant as a URL, be it a usable one or not. A folder may have a colon in its name. */
export function isUrl(repo: string): boolean {
  return withScheme.test(repo) || ((scpLike.test(repo) || mistypedScheme.test(repo)) && !existsSync(repo));
}

/** Reads `URL` or `URL@REF`. What it throws never repeats the text, in which a password could be anywhere. */
export function parseAddress(text: string): Address {
  if (text.length > longestUrl) refuse(`it is longer than ${longestUrl} characters`);
  if (/[\p{Cc}\\]/u.test(text)) refuse("it holds a control character or a backslash");
  const [, scheme, authority = "", rest = ""] = withScheme.exec(text) ?? [];
  if (scheme === undefined) return parseScpLike(text);
  const transport = transports.find((name) => name === scheme.toLowerCase().replace(/^git\+/, ""));
  if (!transport) refuse(`its transport is none of ${transports.join(", ")}`);
  if (/[?#]/.test(authority + splitRef(rest).path))
    refuse("it has a ? or a #; name a branch, tag or commit as URL@REF");
  const { path, ref } = splitRef(rest);
  checkPath(decoded(path));
  if (transport === "file") {
    if (!/^(localhost)?$/i.test(authority)) refuse("a file URL needs an absolute path, as in file:///srv/project");
    return { transport, url: `file://${path}`, server: "", path, ref, credentials: undefined };
  }
  const { server, credentials } = readAuthority(transport, authority);
  return { transport, url: `${transport}://${server}${path.replaceAll(" ", "%20")}`, server, path, ref, credentials };
}

/** The way back, less any credentials. */
export function withRef(url: string, ref: string | undefined): string {
  return ref === undefined ? url : `${url}@${ref}`;
}

/** The folder that `git clone` would make. */
export function nameOf({ path }: Address): string {
  return /(?:^|\/)(\w[\w.-]{0,99}?)(?:\/?\.git)?$/.exec(path)?.[1] ?? "project";
}

function parseScpLike(text: string): Address {
  if (mistypedScheme.test(text)) refuse("its scheme must end in ://");
  const [, authority, rest = ""] = scpLike.exec(text) ?? [];
  if (authority === undefined) refuse("it has neither a scheme nor the form user@host:path");
  if (rest.startsWith(":")) refuse("remote helpers, such as ext::, are not run");
  // In `user:password@host/path`, git would take the password for the path.
  if (!authority.includes("@") && /^[^/]*@[^/]*\./.test(rest) && /@.*[/:]/.test(rest))
    refuse("it has no scheme, such as https://");
  const { path, ref } = splitRef(rest);
  checkPath(path);
  const { server } = readAuthority("ssh", authority);
  return { transport: "ssh", url: `${server}:${path}`, server, path, ref, credentials: undefined };
}

/** A tag may hold an `@`, as in `pkg@1.0`, and an owner's name may start with one. */
function splitRef(rest: string): { path: string; ref: string | undefined } {
  const at = rest.search(/(?<=[^/])@|(?<=\/)@[^/@]*$/);
  const ref = at < 0 ? undefined : rest.slice(at + 1);
  if (ref !== undefined && !/^(?![-+/])(?!.*(\.\.|@\{))[^\s~^:?*[]+$/.test(ref))
    refuse("what follows its @ is no name of a branch, tag or commit");
  return { path: (at < 0 ? rest : rest.slice(0, at)).replace(/(?<=[^/])\/+$/, ""), ref };
}

function checkPath(path: string): void {
  if (path === "") refuse("it names no repository on its host");
  if (path.startsWith("-")) refuse("its path starts with a dash");
  if (path.split("/").some((part) => /^\.\.?$/.test(part))) refuse('its path has a "." or ".." in it');
}

function readAuthority(transport: Transport, authority: string): Pick<Address, "server" | "credentials"> {
  // Only for the web's schemes does `URL` put a host in its one true form: 0x7f.1 is 127.0.0.1.
  const asWeb = `${transport === "http" ? "http" : "https"}://${authority}`;
  if (/[?#]/.test(authority) || !URL.canParse(asWeb))
    refuse("its host or port is malformed; in a password, write / as %2F");
  const url = new URL(asWeb);
  if (!/^(\w[\w.-]*|\[[\da-f:]+\])$/.test(url.hostname)) refuse("its host is malformed");
  const [username, password] = [decoded(url.username), decoded(url.password)];
  if (transport.startsWith("http"))
    return { server: url.host, credentials: username || password ? { username, password } : undefined };
  if (password || (username && transport === "git")) refuse(`${transport}:// takes no password`);
  if (!/^(\w[\w.+@-]*)?$/.test(username)) refuse("its user name is malformed");
  const port = /:0*(\d+)$/.exec(authority)?.[1];
  const host = port && port !== usualPorts[transport] ? `${url.hostname}:${port}` : url.hostname;
  return { server: username ? `${username}@${host}` : host, credentials: undefined };
}

function decoded(text: string): string {
  let plain: string;
  try {
    plain = decodeURIComponent(text);
  } catch {
    refuse("it has a % that starts no escape; write it as %25");
  }
  return /\p{Cc}/u.test(plain) ? refuse("it holds a control character") : plain;
}

function refuse(why: string): never {
  throw new SetupError(
    "usage_error",
    `The repository is no folder, and no usable git URL: ${why}. Give one such as https://host/owner/repo@main.`,
  );
}
