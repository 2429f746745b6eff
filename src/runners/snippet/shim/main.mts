import { readFileSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { unpackImage } from "./image.mts";
import { Machine } from "./machine.mts";

// Answers each line of standard input, a `Request`, with a `Reply` on descriptor 3.
const [pyodideFolder = "", imageFile = ""] = process.argv.slice(2);
const machine = new Machine(pyodideFolder);
const pages = unpackImage(readFileSync(imageFile));

function say(line: string): void {
  const bytes = Buffer.from(`${line}\n`);
  for (let at = 0; at < bytes.length;) at += writeSync(3, bytes, at);
}

say("ready");
for await (const line of createInterface({ input: process.stdin })) {
  const reply = machine.run(pages, JSON.parse(Buffer.from(line, "base64").toString()));
  say(JSON.stringify(reply));
}
