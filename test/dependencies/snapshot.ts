import { Snapshot } from "../../src/target/snapshot.ts";

export const stateOf = (text) => ({ content: Buffer.from(text), mode: "file" });

export function snapshotOf(files) {
  return new Snapshot({
    paths: new Set(Object.keys(files)),
    read: (path) => (Object.hasOwn(files, path) ? stateOf(files[path]) : undefined),
  });
}
