import { readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isFile } from "../../support/places.ts";
import type { RegistrySettings } from "./installer.ts";

/** Those of the user's variables whose names match. */
export function variablesNamed(pattern: RegExp): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) => (value && pattern.test(name) ? [[name, value]] : [])),
  );
}

/** How any program on this machine reaches the outside. */
export function withNetworkSettings({ variables, files }: RegistrySettings): RegistrySettings {
  const certificates = variablesNamed(/^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE)$/);
  return {
    variables: { ...variablesNamed(/^(https?|all|no)_proxy$/i), ...certificates, ...variables },
    files: [...Object.values(certificates), ...files].filter((path) => isAbsolute(path)),
  };
}

const shortestSecret = 6;
const userInUrl = /(?<=:\/\/)[^/\s"']+(?=@)/g;
const assignedSecret =
  /(?:token|password|passphrase|secret|_auth|ident|_key)\w*["']?[ \t]*[=:> \t][ \t]*["']?([^\s"'<]+)/gi;

/** Whatever in these settings could be a credential. */
export function secretsIn({ variables, files }: RegistrySettings): string[] {
  const settings = [
    ...Object.entries(variables).map(([name, value]) => `${name}=${value}`),
    ...files.filter(isFile).map((path) => expanded(readFileSync(path, "utf8"), variables)),
  ].join("\n");
  const secrets = [
    ...[...settings.replace(/^\s*[#;].*/gm, "").matchAll(assignedSecret)].map(([, secret = ""]) => secret),
    ...(settings.match(userInUrl) ?? []).map((user) => user.slice(user.indexOf(":") + 1)),
  ];
  return secrets.filter((secret) => secret.length >= shortestSecret && !secret.startsWith("$"));
}

export function expanded(text: string, variables: RegistrySettings["variables"]): string {
  return text.replace(/\$\{(\w+)\??\}/g, (_, name) => variables[name] ?? "");
}

/** The user and password of any URL go too. */
export function withoutSecrets(text: string, settings: RegistrySettings): string {
  return secretsIn(settings)
    .reduce((rest, secret) => rest.replaceAll(secret, "***"), text)
    .replace(userInUrl, "***");
}
