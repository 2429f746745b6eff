import { levelMeanings } from "../../evidence/level.ts";
import { inspect } from "../../operations/inspect.ts";
import type { InspectResult } from "../../operations/inspection/result.ts";
import { count, listSome } from "../../support/text.ts";
import { type Action, answer, attended } from "../action.ts";

const mostLines = 20;

export const inspectAction: Action = async (repo, { json, ...flags }) => {
  const result = await attended(json, (context) => inspect({ ...flags, repo }, context));
  return answer(result, json, true, describe(result));
};

function describe(result: InspectResult): string[] {
  const { tests, policy, packages, entry_points: entryPoints, files, uncommitted_files: uncommitted } = result;
  const sections: Record<string, readonly string[]> = {
    Tests: tests
      ? [
          `${tests.runner}, in a sandbox with no network`,
          tests.installs
            ? "The dependencies would be installed first"
            : `With ${tests.environment}, and what is installed`,
          `${count(tests.files.total, "file")}: ${listSome(tests.files.items, 5)}`,
        ]
      : [],
    Policy: [
      ...(policy?.contracts.length ? [`Contracts: ${listSome(policy.contracts, 10)}`] : []),
      ...(policy?.demo ? [`Demo: ${policy.demo}`] : []),
      ...(policy?.metric ? [`Metric: ${policy.metric}`] : []),
    ],
    "What could go wrong": result.risks.map(({ code, message }) => `${message} [${code}]`),
    Languages: result.languages.map(({ language, version, file }) => `${language} ${version} (${file})`),
    [`Packages (${packages.total})`]: [...Map.groupBy(packages.items, ({ file }) => file)].map(([file, items]) => {
      const names = items.map(({ name, version, source }) => `${name} ${version || (source ?? "")}`.trim());
      return `${file}: ${listSome(names, 8)}`;
    }),
    [`Entry points (${entryPoints.total})`]: entryPoints.items.map(({ kind, name, starts, file }) =>
      starts ? `${name ?? kind}: ${starts} (${file})` : file,
    ),
    [`Files (${files.total}, ${files.bytes} bytes)`]: files.items.map(({ path }) => path),
  };
  return [
    `Project: ${result.project}`,
    `Commit:  ${result.commit ?? "none"}${uncommitted > 0 ? `, and ${count(uncommitted, "uncommitted file")}` : ""}`,
    `Level:   ${result.evidence_level}, ${levelMeanings[result.evidence_level]}; nothing of it was run`,
    ...Object.entries(sections).flatMap(([title, lines]) => [
      ...(lines.length > 0 ? ["", title] : []),
      ...lines.slice(0, mostLines).map((line) => `  - ${line}`),
      ...(lines.length > mostLines ? ["  ... --json lists more"] : []),
    ]),
  ];
}
