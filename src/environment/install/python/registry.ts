import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { iniSection } from "../../../runners/pytest/settings.ts";
import { isFile } from "../../../support/places.ts";
import { stringAt } from "../../manifests/data.ts";
import type { RegistrySettings } from "../installer.ts";
import { variablesNamed } from "../settings.ts";

/** Only those that say where packages are. Others could turn builds on, or name a program. */
const ofUv =
  /^UV_(INDEX(_\w+)?|DEFAULT_INDEX|EXTRA_INDEX_URL|FIND_LINKS|INSECURE_HOST|NATIVE_TLS|SYSTEM_CERTS|HTTP_\w+|EXCLUDE_NEWER|OFFLINE)$/;

/** uv's own settings, or else pip's in uv's terms. */
export function pythonRegistry(): RegistrySettings {
  const config = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  const uvFiles = ["/etc/uv/uv.toml", join(config, "uv/uv.toml")].filter(isFile);
  const pipFiles = [
    process.env.PIP_CONFIG_FILE ?? "",
    join(config, "pip/pip.conf"),
    join(homedir(), ".pip/pip.conf"),
    "/etc/pip.conf",
  ];
  const sections = pipFiles
    .filter(isFile)
    .flatMap((file) => ["install", "global"].map((name) => iniSection(readFileSync(file, "utf8"), name)));
  const pip = (key: string): string[] => {
    const name = key.replaceAll("-", "_");
    const inFiles = sections.map((section) => stringAt(section, key) ?? stringAt(section, name));
    return [process.env[`PIP_${name.toUpperCase()}`], ...inFiles].find(Boolean)?.split(/\s+/) ?? [];
  };
  const own = variablesNamed(ofUv);
  const hasIndex =
    Object.keys(own).some((name) => /INDEX(_URL)?$/.test(name)) ||
    uvFiles.some((file) => /^\W*(default-)?index/m.test(readFileSync(file, "utf8")));
  const links = pip("find-links").filter((place) => place.includes("://") || existsSync(place));
  const netrc = [process.env.NETRC ?? join(homedir(), ".netrc")].filter(isFile);
  const translated = {
    ...(!hasIndex && { UV_INDEX_URL: pip("index-url")[0], UV_EXTRA_INDEX_URL: pip("extra-index-url").join(" ") }),
    UV_FIND_LINKS: links.join(","),
    UV_INSECURE_HOST: pip("trusted-host").join(" "),
    SSL_CERT_FILE: pip("cert")[0],
    NETRC: netrc[0],
    XDG_CONFIG_HOME: config,
  };
  const variables: Record<string, string> = {
    ...Object.fromEntries(Object.entries(translated).filter((entry): entry is [string, string] => Boolean(entry[1]))),
    ...own,
  };
  return { variables, files: [...uvFiles, ...netrc, ...pip("cert"), ...(variables.UV_FIND_LINKS?.split(",") ?? [])] };
}

/** For a file that uv has found for us: the login of an index on the same server, or the one in `.netrc`. */
export function authorizationFor(url: URL, { variables, files }: RegistrySettings): Record<string, string> {
  const settings = [
    ...Object.values(variables),
    ...files.filter(isFile).map((file) => readFileSync(file, "utf8")),
  ].join("\n");
  const index = [...settings.matchAll(/https?:\/\/[^/\s"']+@[^/\s"']+/g)]
    .flatMap(([address]) => (URL.canParse(address) ? [new URL(address)] : []))
    .find(({ origin }) => origin === url.origin);
  const machine = [...settings.matchAll(/machine\s+(\S+)\s+login\s+(\S+)\s+password\s+(\S+)/g)].find(
    ([, host]) => host === url.hostname,
  );
  const login = index ? decodeURIComponent(`${index.username}:${index.password}`) : machine?.slice(2).join(":");
  return login ? { authorization: `Basic ${btoa(login)}` } : {};
}
