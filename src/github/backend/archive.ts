import { buffer } from "node:stream/consumers";
import { fromBufferPromise } from "yauzl";
import { messageOf } from "../../support/errors.ts";
import type { Parsed } from "../../support/json.ts";
import { oneLine, shorten } from "../../support/text.ts";

const [typeBits, regularFile] = [0o170000, 0o100000];

/** Unpacks a zip into memory, if it holds only plain files of these names, each once, and `mostBytes` in all. */
export async function filesInZip(
  archive: Buffer,
  names: readonly string[],
  mostBytes: number,
): Promise<Parsed<Map<string, Buffer>>> {
  const files = new Map<string, Buffer>();
  let bytes = 0;
  try {
    // The library stops an entry that grows past its stated size.
    const zip = await fromBufferPromise(archive, { strictFileNames: true, validateEntrySizes: true });
    for await (const entry of zip.eachEntry()) {
      const { fileName: name, externalFileAttributes, uncompressedSize } = entry;
      const isPlain = [0, regularFile].includes((externalFileAttributes >>> 16) & typeBits);
      if (!names.includes(name) || files.has(name) || !isPlain)
        return { problem: `it has an unexpected entry, ${shorten(oneLine(name), 100)}` };
      bytes += uncompressedSize;
      if (bytes > mostBytes) return { problem: `it unpacks to over ${mostBytes} bytes` };
      files.set(name, await buffer(await zip.openReadStreamPromise(entry)));
    }
    return { value: files };
  } catch (error) {
    return { problem: shorten(oneLine(messageOf(error)), 200) };
  }
}
