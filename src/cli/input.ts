import { SetupError } from "../support/errors.ts";
import { largestInputBytes, readInput } from "../support/json.ts";

/** `-` is standard input. */
export async function readInputOrStdin(file: string, what: string): Promise<Buffer> {
  if (file !== "-") return readInput(file, what);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    bytes += chunk.length;
    if (bytes > largestInputBytes)
      throw new SetupError(
        "input_too_large",
        `Standard input is over the limit of 64 MiB for ${what}. Make it smaller.`,
      );
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
