import colors from "picocolors";
import { jsonPieces } from "../support/json.ts";
import { inert, printable } from "../support/text.ts";

export type Palette = ReturnType<typeof colors.createColors>;

/** Colour only on a terminal, and never against `NO_COLOR`. */
export function paletteFor(stream: NodeJS.WriteStream): Palette {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const forced = Boolean(FORCE_COLOR) && FORCE_COLOR !== "0";
  return colors.createColors(!NO_COLOR && (forced || (stream.isTTY === true && TERM !== "dumb")));
}

export function print(text: string): void {
  process.stdout.write(`${inert(text)}\n`);
}

export function printJson(value: object): void {
  // These escapes are JSON's own, so a parser reads the text back unchanged.
  for (const piece of jsonPieces(value)) process.stdout.write(printable(piece).replace(/#(?=#(vso)?\[)/g, "\\u0023"));
}

export function printFailure(code: string, message: string, asJson: boolean): void {
  if (asJson)
    printJson({ verdict: "inconclusive", reasons: [{ code, message }], schema_version: "patchwarden-result/v1" });
  process.stderr.write(`${paletteFor(process.stderr).red("patchwarden:")} ${inert(printable(message))}\n`);
}

// A reader such as `head` may leave early. The run and its evidence still have to finish.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}
