/** Values by the names of their variables. */
export type Secrets = Readonly<Record<string, string>>;

/** Short values, such as `1` or `true`, are no secrets and would only garble the text. */
export function redact(text: string, secrets: Secrets): string {
  const worthHiding = Object.entries(secrets).filter(([, value]) => value.length >= 8);
  return worthHiding.reduce((redacted, [name, value]) => redacted.replaceAll(value, `[${name}]`), text);
}

/** Those of these variables that the user has set to something. */
export function variablesSet(names: readonly string[]): Record<string, string> {
  const values = names.map((name): [string, string] => [name, process.env[name]?.trim() ?? ""]);
  return Object.fromEntries(values.filter(([, value]) => value !== ""));
}
