import { inspect } from "node:util";
import { jsonPieces } from "../support/json.ts";
import { inert, inertJson, oneLine, printable } from "../support/text.ts";

/** Every command writes through this file, which lets no text drive a terminal or a CI system. */

const styles = ["bold", "dim", "red", "green", "yellow", "cyan"] as const;

export type Palette = Record<(typeof styles)[number], (text: string) => string>;

/** Stands for the start of our own escapes until all others are spelled out. No project can know it. */
const ownEscape = `<${Math.random()}>`;

/** Colour only on a terminal, and never against `NO_COLOR`. It shows once the text is printed. */
export function paletteFor(stream: NodeJS.WriteStream): Palette {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const hasColour = !NO_COLOR && ((Boolean(FORCE_COLOR) && FORCE_COLOR !== "0") || isTerminal(stream));
  const painters = styles.map((style) => {
    const [on, off] = inspect.colors[style] ?? [];
    return [style, (text: string) => (hasColour ? `${ownEscape}${on}m${text}${ownEscape}${off}m` : text)];
  });
  return Object.fromEntries(painters);
}

function isTerminal({ isTTY }: NodeJS.WriteStream): boolean {
  return isTTY === true && process.env.TERM !== "dumb";
}

function shown(text: string): string {
  return inert(printable(text)).replaceAll(ownEscape, "\x1b[");
}

export function print(text: string): void {
  process.stdout.write(`${shown(text)}\n`);
}

/** As `print`, on standard error. */
export function tell(text: string): void {
  process.stderr.write(`${shown(text)}\n`);
}

/** Rewrites the last line of standard error, if that is a terminal. */
export function showStatus(text: string): void {
  if (isTerminal(process.stderr)) process.stderr.write(`\r\x1b[K${shown(oneLine(text))}`);
}

export function printJson(value: object): void {
  for (const piece of jsonPieces(value)) process.stdout.write(inertJson(piece));
}

export function printFailure(code: string, message: string, asJson: boolean): void {
  if (asJson)
    printJson({ verdict: "inconclusive", reasons: [{ code, message }], schema_version: "patchwarden-result/v1" });
  tell(`${paletteFor(process.stderr).red("patchwarden:")} ${indented(message).trimStart()}`);
}

/** The bar keeps a line of the project's text from passing for one of ours. */
export function indented(text: string): string {
  return `  ${text.replace(/\r?\n/g, "\n  | ")}`;
}

// A reader such as `head` may leave early. The run and its evidence still have to finish.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}
