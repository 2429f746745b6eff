import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../src/support/collections.ts";
import { sha256 } from "../src/support/digest.ts";
import type { Made } from "./made.ts";
import { expect, scratch } from "./measure.ts";
import { unpack } from "./registry.ts";

const [name, version, file, buggy] = ["more-itertools", "10.8.0", "more_itertools/more.py", "split_before"];
const operators = [
  ["and", "or"],
  ["==", "!=", "<", ">", "<=", ">="],
  ["-=", "+=", "*="],
  ["0", "1", "2", "3", "-1"],
];

/** A real release with one operator turned round. Its wrong candidates each change one other token of that function. */
export async function longSuite(python: string): Promise<Made> {
  const project = scratch.folder();
  cpSync(await unpack("pypi", name, version), project, { recursive: true });
  const fixedSource = readFileSync(join(project, file), "utf8");
  const definition = fixedSource.indexOf(`def ${buggy}(`);
  const end = fixedSource.indexOf("\ndef ", definition);
  const start = fixedSource.lastIndexOf('"""', end) + 3;
  const withBody = (body: string): string => fixedSource.slice(0, start) + body + fixedSource.slice(end);
  const right = fixedSource.slice(start, end);
  const broken = right.replace(" and ", " or ");
  expect("Whether the bug was planted", broken !== right, true);
  writeFileSync(join(project, file), withBody(broken));

  // In an order that favours no kind.
  const mutants = mutantsOf(broken)
    .filter((body) => body !== right)
    .sort((a, b) => sha256(a).localeCompare(sha256(b)));
  const wrongSources = (amount: number): string[] => {
    expect("Whether there are enough mutants", mutants.length >= amount, true);
    return mutants.slice(0, amount).map(withBody);
  };
  return { project, file, fixedSource, plainCommand: [python, "-m", "pytest", "-q"], wrongSources };
}

function mutantsOf(body: string): string[] {
  const tokens = [...body.matchAll(/[a-z_]+|\d+|[-+=!<>]=/g)];
  const names = unique(tokens.map(([text]) => text)).filter((text) =>
    /^(?!(if|for|in|yield|return|and|or)$)[a-z]/.test(text),
  );
  return tokens.flatMap(({ 0: token, index }) => {
    const others = [...operators, names].find((family) => family.includes(token)) ?? [];
    return others
      .filter((other) => other !== token)
      .map((other) => body.slice(0, index) + other + body.slice(index + token.length));
  });
}
