import { join } from "node:path";
import { entriesAt, fromJson } from "../../manifests/data.ts";
import type { Inputs } from "./inputs.ts";

const ofAbsence = /\b404\b|No matching version|Couldn't find (any versions|package)|No candidates found/;

/** The inputs less the development dependencies that this log says the registry lacks, if there are any. */
export function withoutAbsent(inputs: Inputs, log: string): Inputs | undefined {
  const complaints = log.split("\n").filter((line) => ofAbsence.test(line));
  const named = new Set(
    complaints
      .join(" ")
      .replace(/%2f/gi, "/")
      .match(/(?<=["'/ ])(@[\w.-]+\/)?[\w.-]+(?=@|"|\/-\/|: Not Found| - Not found)/g),
  );
  const [texts, absent] = [{ ...inputs.texts }, [...inputs.absent]];
  for (const path of inputs.members.map((folder) => join(folder, "package.json"))) {
    const manifest = fromJson(String(texts[path]));
    const wanted = entriesAt(manifest, "devDependencies");
    const lacking = wanted.filter(([name]) => named.has(name));
    if (lacking.length === 0) continue;
    absent.push(...lacking.map(([name]) => name));
    const devDependencies = Object.fromEntries(wanted.filter((entry) => !lacking.includes(entry)));
    texts[path] = JSON.stringify({ ...manifest, devDependencies });
  }
  return absent.length > inputs.absent.length ? { ...inputs, texts, absent } : undefined;
}
