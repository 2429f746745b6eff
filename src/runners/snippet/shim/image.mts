import { blankPage, pageBytes } from "./machine.mts";

/** A started interpreter's memory: a page that says which pages are not blank, then those. */
export function packImage(heap: Buffer): Buffer {
  const index = Buffer.alloc(pageBytes);
  const kept: Buffer[] = [];
  for (let at = 0; at < heap.length; at += pageBytes) {
    const page = heap.subarray(at, at + pageBytes);
    if (page.equals(blankPage)) continue;
    index[at / pageBytes] = 1;
    kept.push(page);
  }
  return Buffer.concat([index, ...kept]);
}

export function unpackImage(image: Buffer): (Buffer | undefined)[] {
  let at = 0;
  return Array.from(image.subarray(0, image.lastIndexOf(1, pageBytes - 1) + 1), (isKept) => {
    if (!isKept) return undefined;
    at += pageBytes;
    return image.subarray(at, at + pageBytes);
  });
}
