import { expect } from "vitest";
import { z } from "zod";
import { casesFrom } from "../../src/operations/snippet/pin.ts";
import { caseSchema } from "../../src/operations/snippet/schemas.ts";
import { applyPatch } from "../../src/patch/apply.ts";
import { formatPatch } from "../../src/patch/format.ts";
import { pathMatcher, selectsTest } from "../../src/policy/patterns.ts";
import { loadPolicy, pathPattern } from "../../src/policy/policy.ts";
import { splitCommandLine } from "../../src/proposers/command/command-line.ts";
import { readNote } from "../../src/proposers/command/note.ts";
import { readReply } from "../../src/proposers/model/reply.ts";
import { applyEdit } from "../../src/proposers/search/edits/edit.ts";
import { editsAt } from "../../src/proposers/search/edits/index.ts";
import { mendPythonSlips } from "../../src/proposers/search/edits/python-slips.ts";
import { mendLine } from "../../src/proposers/search/edits/syntax-errors.ts";
import { cluesFrom } from "../../src/proposers/search/knowledge/clues.ts";
import { Project } from "../../src/proposers/search/knowledge/project.ts";
import { leversFor } from "../../src/referee/snippet/levers.ts";
import { lineageOf } from "../../src/referee/snippet/lineage.ts";
import { boundsIn, keyOnInput } from "../../src/referee/snippet/vocabulary.ts";
import { casesAsJson } from "../../src/runners/snippet/cases.ts";
import { parseUserJson } from "../../src/support/user-file.ts";
import { literalsIn } from "../../src/syntax/literals.ts";
import { assignedBy, importsIn } from "../../src/syntax/names.ts";
import { parseSource } from "../../src/syntax/parse.ts";
import { readRust, withoutRustTests } from "../../src/syntax/rust-tests.ts";
import { shapeOf } from "../../src/syntax/shape.ts";
import { descendants } from "../../src/syntax/walk.ts";
import { Notebook } from "../../src/target/notebook.ts";
import { baseOf, create, edit, lines, rename } from "../patch/fixtures.ts";
import { fileOf } from "../proposers/search/edits.ts";
import { notebookOf } from "../snippet/support.ts";

const python =
  'import re\ndef f(a, b=2):\n    """Doc."""\n    if a < b:\n        return re.sub(r"[a-z]+", f"{a!r} é", "x")[1:]\n    return max(a, 10)\n';
const javascript =
  'import { a as b } from "c";\nconst f = (x) => {\n  for (const y of x) if (/a+/.test(y)) return `a`;\n  return { k: [1, 2] };\n};\n';
const rust =
  "/// ```\n/// f(1);\n/// ```\npub fn f(a: u8) {}\n/** B. */\nimpl A { fn g() {} }\n#[cfg(all(test, x))]\nmod t {\n  #[test]\n  fn a() { f(2) }\n}\n";
const base = baseOf({ "a.py": python, "é b": "x\n" });
const diff = edit(
  "a.py",
  "@@ -4,3 +4,3 @@",
  "-    if a < b:",
  "+    if a <= b:",
  ` ${python.split("\n")[4]}`,
  "     return max(a, 10)",
);
const block = "a.py\n```\n<<<<<<< SEARCH\n    if a < b:\n=======\n    if a <= b:\n>>>>>>> REPLACE\n```\n";
const edits = JSON.stringify({ cause: "c", edits: [{ path: "a.py", search: "a < b", replace: "a <= b" }] });
const ofJson = ["[", "{", '{"a":', "]", "}", ",", "//", "/*", "“", "1", '"__proto__":1,'];
const ofCode = ["(", ")", "[", "{", "}", "\t", ".", "a.", "1,", "'", '"""', "/*", "#", ":", "-", "if "];

async function readTree(path, text) {
  const root = await parseSource(path, text);
  for (const read of [shapeOf, literalsIn, importsIn, assignedBy]) read(root);
  const { start, line, endLine, text: own } = descendants(root).at(-1);
  expect([line, endLine]).toEqual([start, start + own.length].map((at) => text.slice(0, at).split("\n").length));
}

async function editSource(path, text) {
  const file = await fileOf(path, text.toWellFormed());
  const line = 1 + (text.length % 6);
  const project = new Project([file], new Map([[path, file.text]]));
  const found = editsAt(file, line, project, cluesFrom([text], []));
  const all = [...found, ...mendLine(file, line), ...mendPythonSlips(file, line)];
  expect(all.filter(({ start, end, weight }) => !(start <= end && end <= text.length && weight >= 0))).toEqual([]);
  if (found[0]) expect(applyEdit(file.text, found[0])).not.toBe(file.text);
}

/**
 * Each reader of outside text in `patch/`, `policy/`, `proposers/`, `syntax/` and the snippets: valid samples, the marks
 * that mean something to it, and what must hold of whatever it accepts. It may throw a `PatchError` or a `SetupError`.
 */
export const parsers = [
  {
    name: "a patch",
    runs: 600,
    samples: [
      `diff --git a/a.py b/a.py\nindex 1..2 100644\n${diff}${create("n")}`,
      `From ${"0".repeat(40)} Mon\nSubject: s\n\n---\n${rename("é b", "c d")}-- \n2.39.5\n`,
      lines('--- "\\303\\251 b"\t2024-01-02 03:04:05 +0100', '+++ "\\303\\251 b"', "@@ -1 +1 @@", "-x", "+y", "\\ No"),
    ],
    debris: ["@@ ", "-", "+", "9", "/", "..", "\t", "> ", "\n--- a\n+++ b\n", "\ndiff --git a/f b/f\n", "\x1b[m"],
    read(text) {
      const changes = applyPatch(Buffer.from(text), base);
      expect(applyPatch(formatPatch(changes), base)).toEqual(changes);
    },
  },
  {
    name: "a model's reply",
    runs: 600,
    samples: [edits, `<think>t</think>So:\n\`\`\`json\n${edits}\n\`\`\`\n`, block, `\`\`\`diff\n${diff}\`\`\`\n`],
    debris: ["{", "[", "`", "\n```", "<", "\n=======\n", "\n@@", "\n@@\n+a", "\n+a", "\n-", ".", "\t", "<think>"],
    read(text) {
      const { changes = [], faults = [] } = readReply(text, base).proposal ?? {};
      expect(faults.length > 0 ? changes : []).toEqual([]);
    },
  },
  {
    name: "a user's JSON",
    runs: 600,
    samples: ['{"a": [1, -2.5e3, "é\\n\\u00e9", null], "b": {"c": true}}'],
    debris: ofJson,
    read(text) {
      const { value, problem } = parseUserJson(text, z.unknown());
      const strict = Promise.resolve(text).then(JSON.parse);
      const agrees = (data) =>
        problem ? expect(problem).toMatch(/repeats|__proto__|nested/) : expect(value).toEqual(data);
      return strict.then(agrees, () => {});
    },
  },
  {
    name: "a policy",
    runs: 300,
    samples: ['{"protected_paths": ["**/*.{a,b}"], "contracts": {"a": {"requirement": "r", "tests": ["t"]}}}'],
    debris: [...ofJson, "*", "@(", "/"],
    read: (text) => pathMatcher(loadPolicy(baseOf({ ".repair-policy.json": text })).policy.protected_paths)("a/b"),
  },
  {
    name: "a path pattern or a test selector",
    runs: 600,
    samples: ["src/**/*.{js,ts}", "app/(auth)/[id]/?.py", "tests/a.py::B::c[1]"],
    debris: [
      "*",
      "*a",
      "**/",
      "{",
      "{a,",
      "}",
      "[",
      "[^",
      "]",
      "(",
      "!",
      "@(",
      "..",
      "/",
      "{1..9}",
      "[[:alpha:]]",
      "::",
    ],
    read(text) {
      selectsTest(text, text);
      if (!pathPattern.safeParse(text).success) return;
      const covers = pathMatcher([text]);
      covers(`src/${"a".repeat(60)}`);
      expect(
        covers(
          text
            .replace(/\/+/g, "/")
            .replace(/(?<=^|\/)\.(\/|$)/g, "")
            .replace(/\/$/, ""),
        ),
      ).toBe(true);
    },
  },
  {
    name: "a notebook",
    runs: 400,
    samples: [notebookOf("%time x = 1\n!ls\ny = (1\n% 2)", "%%bash\nls", "print(x)")],
    debris: [...ofJson, "%", "%time ", "\\n", "\\r", "# %% cell 3\\n", "#magic ", "?", "'''"],
    read(text) {
      const notebook = new Notebook(text, "it");
      expect(notebook.with(notebook.code)).toBe(text);
      const script = notebook.code.replace("print(x)", "print(y)");
      const edited = notebook.with(script);
      if (edited) expect(new Notebook(edited, "it").code).toBe(script);
    },
  },
  {
    name: "a case file",
    runs: 300,
    samples: ['[{"name": "a", "stdin": "1\\r\\n", "expected_stdout": "2"}, {"name": "a", "test_code": "f()"}, {}]'],
    debris: [...ofJson, "{},"],
    read(text) {
      const casesIn = (json) => casesFrom(parseUserJson(json, z.array(caseSchema)).value ?? []);
      const names = casesIn(text).map(({ name }) => name);
      expect(casesIn(casesAsJson(casesIn(text))).map(({ name }) => name)).toEqual([...new Set(names)]);
    },
  },
  {
    name: "a command line",
    runs: 300,
    samples: ['agent --to \'a b\'c "d \\" e" {index} \\\n f'],
    debris: ["'", "\\\\", '""'],
    read(text) {
      const words = splitCommandLine(text);
      expect(splitCommandLine(words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" "))).toEqual(words);
    },
  },
  {
    name: "an agent's note",
    runs: 200,
    samples: ["**CAUSE:** It subtracts.", "# Cannot fix: no spec."],
    debris: ["*", ":", "#"],
    read: (text) => expect(readNote(text).words.length).toBeLessThanOrEqual(2000),
  },
  {
    name: "a snippet",
    runs: 300,
    samples: [python],
    debris: [...ofCode, 'f"{', "==2", "1"],
    read(text) {
      const lineage = lineageOf(python, text);
      for (const { edit } of leversFor(lineage, { name: "a", stdin: text, epilogue: text }))
        if (edit) expect(edit.node.end).toBeLessThanOrEqual(text.length);
      keyOnInput(lineage, text);
      boundsIn(lineage.candidate);
    },
  },
  { name: "Python", runs: 100, samples: [python], debris: ofCode, read: (text) => readTree("a.py", text) },
  { name: "JavaScript", runs: 100, samples: [javascript], debris: ofCode, read: (text) => readTree("a.js", text) },
  {
    name: "Rust's inline tests",
    runs: 100,
    samples: [rust],
    debris: [...ofCode, "`", "\n/**", "\n/// a\nfn a() {}", "#[cfg(all(", "a::", "mod a {"],
    async read(text) {
      await readTree("a.rs", text);
      for (const { start, end, text: doc } of (await readRust(text)).docs) expect(text.slice(start, end)).toBe(doc);
      expect((await withoutRustTests(text)).length).toBeLessThanOrEqual(text.length);
    },
  },
  { name: "Python to edit", runs: 60, samples: [python], debris: ofCode, read: (text) => editSource("a.py", text) },
  {
    name: "JavaScript to edit",
    runs: 60,
    samples: [javascript],
    debris: ofCode,
    read: (text) => editSource("a.js", text),
  },
];

/** Whether it was accepted. Any error but a refusal goes on up. */
export async function tryOn({ read }, text) {
  try {
    await read(text);
    return true;
  } catch (error) {
    if (["PatchError", "SetupError"].includes(error.name)) return false;
    throw error;
  }
}
