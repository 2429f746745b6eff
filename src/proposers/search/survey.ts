import { pathMatcher } from "../../policy/patterns.ts";
import type { Referee } from "../../referee/referee.ts";
import { isEditable } from "../../referee/screen/scope.ts";
import type { TestResult } from "../../runners/runner.ts";
import { unique } from "../../support/collections.ts";
import { valueOfLiteral } from "../../syntax/literals.ts";
import { languageOf, parseSource, type Syntax } from "../../syntax/parse.ts";
import { descendants, fieldOf, isCall } from "../../syntax/walk.ts";
import { Agenda } from "./agenda.ts";
import type { Edit } from "./edits/edit.ts";
import { editsAt } from "./edits/index.ts";
import { drasticKinds } from "./edits/kinds.ts";
import { mendPythonSlips } from "./edits/python-slips.ts";
import { mendLine } from "./edits/syntax-errors.ts";
import { type Failures, failuresOf, mostFailuresRead } from "./failures.ts";
import { cluesFrom } from "./knowledge/clues.ts";
import { Project } from "./knowledge/project.ts";
import { openSource, type SourceFile } from "./source-file.ts";
import { rankLines, type Suspect } from "./suspects.ts";

/** Bounds on the reading that comes before the first edit is tried. */
const mostParsedBytes = 900_000;
const mostReadBytes = 1_200_000;

/** Reads the public failures and the code that they run, and lines up the edits to try. */
export async function survey(referee: Referee): Promise<Agenda> {
  const { base } = referee.brief;
  const [failures, tests] = await Promise.all([failuresOf(referee), definitionsOf(referee.targets, referee)]);
  const { coverage, messages } = failures;
  const clues = cluesFrom(messages, tests);

  const texts = new Map<string, string>();
  const files: SourceFile[] = [];
  const mayEdit = editableIn(referee);
  let [read, parsed] = [0, 0];
  for (const path of sourcePaths(referee, failures)) {
    if (read > mostReadBytes) break;
    const state = base.read(path);
    if (!state || state.content.length > mostParsedBytes) continue;
    read += state.content.length;
    texts.set(path, state.content.toString());
    const file =
      parsed < mostParsedBytes && (mayEdit(path) || parsed < mostParsedBytes / 2)
        ? await openSource(path, state)
        : undefined;
    parsed += file?.text.length ?? 0;
    if (file) files.push(file);
  }
  const editable = files.filter(({ path }) => mayEdit(path));
  const broken = unparsedLines(editable, messages.join("\n"));
  if (broken.length > 0)
    return new Agenda(broken, ({ file, line }) =>
      [...mendLine(file, line), ...mendPythonSlips(file, line)].sort((a, b) => b.weight - a.weight),
    );
  const project = new Project(files, texts);
  return new Agenda(rankLines(editable, coverage, clues), ({ file, line, failingShare }) =>
    tempered(editsAt(file, line, project, clues), failingShare),
  );
}

/** A line that many passing tests run is mostly right, so an edit that changes all that it does is a long shot. */
function tempered(edits: readonly Edit[], failingShare: number): Edit[] {
  const weightOf = ({ kind, weight }: Edit): number => (drasticKinds.has(kind) ? weight * failingShare ** 0.4 : weight);
  return edits.map((edit) => ({ ...edit, weight: weightOf(edit) })).sort((a, b) => b.weight - a.weight);
}

function editableIn({ brief }: Referee): (path: string) => boolean {
  const [isAllowed, isProtected] = [isEditable(brief), pathMatcher(brief.policy.protected_paths)];
  return (path) => isAllowed(path) && !isProtected(path) && !brief.target.isGenerated(path);
}

/** The files that the failures run or name, then those that load. Where none is known, all of the source. */
function sourcePaths({ brief, harness }: Referee, { coverage, messages, filesRun: run }: Failures): string[] {
  const said = messages.join("\n");
  const all = [...brief.base.paths].filter((path) => languageOf(path) && !path.endsWith(".d.ts"));
  const named = all.filter((path) => said.includes(path));
  const folders = new Set([...run, ...named].map((path) => path.replace(/[^/]*$/, "")));
  const beside = all.filter((path) => run.length === 0 || folders.has(path.replace(/[^/]*$/, "")));
  return unique([...run, ...named, ...coverage.atLoad.keys(), ...beside.slice(0, 300)]).filter(
    (path) => brief.base.paths.has(path) && !brief.target.isHidden(path) && harness.roleOf(path) === "source",
  );
}

/** The code of the first few failing tests. A script is its own test. */
async function definitionsOf(targets: readonly TestResult[], { brief, harness }: Referee): Promise<Syntax[]> {
  const byFile = Map.groupBy(targets.slice(0, mostFailuresRead), ({ file }) => file);
  const found = [...byFile].map(async ([file, tests]) => {
    const root = harness.roleOf(file) === "source" ? undefined : await parseSource(file, brief.base.text(file));
    if (!root) return [];
    if (tests.some(({ byExitCode }) => byExitCode)) return [root];
    return descendants(root).flatMap((node) => {
      const title = isCall(node) ? fieldOf(node, "arguments")?.children[0] : undefined;
      const name = node.type === "function_definition" ? fieldOf(node, "name")?.text : title && valueOfLiteral(title);
      const isTest =
        typeof name === "string" &&
        name.length > 2 &&
        tests.some(({ id }) => id.replace(/\[.*/s, "").endsWith(name) || id.endsWith(name));
      return isTest ? [node.parent?.type === "decorated_definition" ? node.parent : node] : [];
    });
  });
  return (await Promise.all(found)).flat();
}

/** Where a syntax error is reported, and the lines just above, where it may have begun. */
function unparsedLines(files: readonly SourceFile[], said: string): Suspect[] {
  if (!/\b(Syntax|Indentation|Tab)Error\b/.test(said)) return [];
  return files.flatMap((file) => {
    const reported = said
      .split(file.path)
      .slice(1)
      .flatMap((rest) => /^(?:", line |, line |:)(\d+)/.exec(rest)?.[1] ?? []);
    const errors = file.nodes.filter(({ type }) => type === "ERROR").map(({ line }) => line);
    // Code that parses may raise a SyntaxError too, as JSON.parse does.
    const isBroken =
      errors.length > 0 || said.includes(`${file.path}", line`) || said.includes(`${file.path}:${reported[0]}\n`);
    const lines = isBroken
      ? unique([...reported.map(Number), ...errors].slice(0, 3).flatMap((line) => [line, line - 1, line - 2]))
      : [];
    return lines
      .filter((line) => line > 0)
      .map((line, rank) => ({ file, line, weight: 1 / (1 + rank), failingShare: 1 }));
  });
}
