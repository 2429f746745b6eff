import { appendFileSync, copyFileSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { publicKeyName, publicKeyPath } from "../../evidence/keys.ts";
import { ifPresent, SetupError } from "../../support/errors.ts";
import { parseJson, readInput } from "../../support/json.ts";
import { inert, oneLine, shorten } from "../../support/text.ts";

const variablesSchema = z.object({
  GITHUB_EVENT_NAME: z.string(),
  GITHUB_EVENT_PATH: z.string(),
  GITHUB_OUTPUT: z.string(),
  GITHUB_STEP_SUMMARY: z.string(),
  GITHUB_SERVER_URL: z.url(),
  GITHUB_WORKSPACE: z.string(),
  RUNNER_TEMP: z.string(),
  // The action's own inputs.
  PATCHWARDEN_INPUT_TOKEN: z.string().trim().default(""),
  PATCHWARDEN_INPUT_OPTIONS: z.string().trim().default(""),
  PATCHWARDEN_INPUT_PATH: z.string().trim().default(""),
});

export interface Annotation {
  readonly level: "error" | "warning" | "notice";
  readonly title: string;
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
}

/** The step of a GitHub Actions job that we run as: what the runner gives it, and the ways to answer. */
export class Step {
  readonly variables: z.output<typeof variablesSchema>;

  constructor() {
    const parsed = variablesSchema.safeParse(process.env);
    if (!parsed.success) {
      const lack = `${parsed.error.issues[0]?.path.join()} is not set`;
      throw new SetupError("usage_error", `This command runs in GitHub Actions (${lack}). Elsewhere, use verify.`);
    }
    this.variables = parsed.data;
    delete process.env.PATCHWARDEN_INPUT_TOKEN;
  }

  event<T>(schema: z.ZodType<T>): T {
    const parsed = parseJson(readInput(this.variables.GITHUB_EVENT_PATH, "the workflow's event"), schema);
    if ("value" in parsed) return parsed.value;
    throw new SetupError("usage_error", `The event cannot be used: ${parsed.problem}. See examples/workflows.`);
  }

  /** Gives a URL on the workflow's own server the token. Git hands it over only if the server asks. */
  withToken(url: string): string {
    const { GITHUB_SERVER_URL: server, PATCHWARDEN_INPUT_TOKEN: token } = this.variables;
    const isOurs = token !== "" && url.toLowerCase().startsWith(`${server.toLowerCase()}/`);
    return isOurs ? url.replace("://", `://x-access-token:${encodeURIComponent(token)}@`) : url;
  }

  folder(): string {
    return mkdtempSync(join(this.variables.RUNNER_TEMP, "patchwarden-"));
  }

  output(values: Readonly<Record<string, string>>): void {
    const lines = Object.entries(values).map(([name, value]) => `${name}=${oneLine(value)}\n`);
    appendFileSync(this.variables.GITHUB_OUTPUT, lines.join(""));
  }

  /** Has the action's next step upload a folder. The runner's key goes with the runner, so its public half is added. */
  upload(folder: string, artifact = ""): void {
    ifPresent(() => copyFileSync(publicKeyPath(), join(folder, publicKeyName)));
    this.output({ upload: folder, artifact });
  }

  summarize(markdown: string): void {
    appendFileSync(this.variables.GITHUB_STEP_SUMMARY, markdown);
  }

  /** For our own words alone: a problem matcher that an earlier step added would act on a project's. */
  log(line: string): void {
    process.stdout.write(`${inert(oneLine(line))}\n`);
  }

  annotate(annotation: Annotation): void {
    process.stdout.write(`${commandFor(annotation)}\n`);
  }
}

export function commandFor({ level, message, ...properties }: Annotation): string {
  const escaped = (text: string, special: RegExp): string => inert(oneLine(text)).replace(special, encodeURIComponent);
  const given = Object.entries(properties).filter(([, value]) => value !== undefined);
  const list = given.map(([name, value]) => `${name}=${escaped(String(value), /[%:,]/g)}`);
  return `::${level} ${list.join(",")}::${escaped(shorten(message, 2000), /%/g)}`;
}
