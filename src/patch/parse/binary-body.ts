import { inflateSync } from "node:zlib";
import { excerpt } from "../excerpt.ts";
import { decodeBase85Line } from "../git/base85.ts";
import { type Delta, readDelta } from "../git/delta.ts";
import type { PatchError } from "../patch-error.ts";
import { atGitHeader } from "./landmarks.ts";
import type { Reader } from "./reader.ts";

const MAX_MEBIBYTES = 128;

/** Shared by all the files of a patch, since a few kilobytes can unpack to gigabytes. */
export interface BinaryBudget {
  bytesLeft: number;
}

export function newBinaryBudget(): BinaryBudget {
  return { bytesLeft: MAX_MEBIBYTES * 2 ** 20 };
}

/** Reads the forward block after "GIT binary patch". The reverse block is left to be skipped like prose. */
export function readBinaryData(reader: Reader, name: string, budget: BinaryBudget): Buffer | Delta {
  const damaged = (): PatchError =>
    reader.malformed(`the binary data for ${excerpt(name)} is damaged. Make it again with \`git diff --binary\`.`, -1);
  const spend = (bytes: number): void => {
    budget.bytesLeft -= bytes;
    if (budget.bytesLeft >= 0) return;
    const problem = `with ${excerpt(name)}, the binary data unpacks to more than ${MAX_MEBIBYTES} MiB`;
    throw reader.malformed(`${problem}. Leave large files out of the patch.`, -1);
  };

  const [, method, size] = /^(literal|delta) (\d{1,15})$/.exec(reader.take()) ?? [];
  if (!method) throw damaged();
  spend(Number(size));

  const chunks: Buffer[] = [];
  while (reader.peek() !== "" && !atGitHeader(reader)) {
    const chunk = decodeBase85Line(reader.take());
    if (!chunk) throw damaged();
    chunks.push(chunk);
  }
  const data = inflateExactly(Buffer.concat(chunks), Number(size));
  if (!data) throw damaged();
  if (method === "literal") return data;

  const delta = readDelta(data);
  if (!delta) throw damaged();
  spend(delta.resultSize);
  return delta;
}

function inflateExactly(packed: Buffer, size: number): Buffer | undefined {
  try {
    const data = inflateSync(packed, { maxOutputLength: size + 1 });
    return data.length === size ? data : undefined;
  } catch {
    return undefined;
  }
}
