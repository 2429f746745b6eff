import { spawnSync } from "node:child_process";
import type { Row } from "./measure.ts";

const fuzzFactor = 30;
/** Those that ask git would take hours. */
const fuzzed = [
  ...["parsers", "policy", "patch/format", "patch/hunks", "patch/malformed", "patch/paths"],
  ...["proposers/reply", "proposers/command-line", "snippet/reading"],
];

/** The suite's own property tests, from another seed. */
export async function measureParsers(): Promise<Row[]> {
  const files = fuzzed.map((name) => `test/${name}`);
  const env = { ...process.env, PATCHWARDEN_FUZZ_FACTOR: String(fuzzFactor) };
  const { status } = spawnSync("npx", ["vitest", "run", "--testTimeout=1800000", ...files], { env, stdio: "inherit" });
  const measured = status === 0 ? "none" : "a test fails";
  return [
    {
      work: "Damaged input for each parser",
      target: "no crash or hang",
      measured,
      basis: `${fuzzFactor} times the suite's runs`,
    },
  ];
}
