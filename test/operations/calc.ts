import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith, patchFor } from "../support/project.ts";

// The cheapest project there is: one shell function, and one script that checks it.
export const adding = (expression) => `add() { echo $((${expression})); }\n`;
export const [broken, right, wrong] = ["$1 - $2", "$1 + $2", "$1 * $2"].map(adding);
export const calc = { "calc.sh": broken, "check.sh": '. ./calc.sh\n[ "$(add 2 3)" = 5 ]\n' };
export const publicTest = "check.sh";

export const policy = (rules) => ({ ".repair-policy.json": JSON.stringify(rules) });
export const sumDuty = policy({ contracts: { sums: { requirement: "Add the two numbers.", tests: [publicTest] } } });

/** A JSON proposal. A string is the new `calc.sh`. */
export function proposal(files, rest = {}) {
  const named = typeof files === "string" ? { "calc.sh": files } : files;
  return JSON.stringify({ files: Object.entries(named).map(([path, content]) => ({ path, content })), ...rest });
}

export function proposalsOf(...texts) {
  return folderWith(
    Object.fromEntries(texts.map((text, at) => [`${at}.${text.startsWith("{") ? "json" : "patch"}`, text])),
  );
}

/** It takes a second to load, which the tests that only start the CLI can save. */
const library = () => import("../../src/index.ts");

export async function repairCalc(options, context) {
  const repo = options.repo ?? folderWith(calc);
  return (await library()).repair({ repo, publicTest, ...options }, context);
}

export async function verifyCalc(source, { repo = folderWith(calc), ...options } = {}) {
  const patch = patchFor(repo, { "calc.sh": source });
  return (await library()).verify({ repo, publicTest, patch, ...options });
}

/** A `--model-cmd` that runs this script. */
export function agent(script) {
  return `sh ${join(folderWith({ "agent.sh": script }), "agent.sh")} {index}`;
}

/** Shell text that puts `source` in `calc.sh`. */
export const writes = (source) => `printf '%s' '${source}' > calc.sh`;

export const statusesOf = (result) => result.candidates.map(({ status }) => status);
export const read = (...path) => readFileSync(join(...path), "utf8");
export const auditOf = ({ out }) =>
  read(out, "audit.jsonl")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
export const agentLogs = ({ out }) =>
  JSON.parse(read(out, "evidence.json")).candidates.map(({ proposer_run }) => proposer_run.log);

export const runFiles = [
  "attestation.json",
  "audit.jsonl",
  "evidence.json",
  "findings.sarif",
  "junit.xml",
  "receipt.json",
  "report.md",
];
