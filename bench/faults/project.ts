import { times } from "../../src/support/collections.ts";

export type Texts = Readonly<Record<string, string>>;

/** A failing project, and what it holds once it is fixed. */
export interface Project {
  readonly old: Texts;
  readonly fixed: Texts;
  /** What patchwarden must be told about it. */
  readonly flags: readonly string[];
}

/** Each has one test, which passes once there are so many modules below `parts`, and each has the word "new". */
const suites = {
  script: (words: number) => ({
    ending: "sh",
    rest: {
      "words.sh": 'for part in parts/*/*; do . "./$part"; words="$words$word "; done\n',
      "check.sh": `. ./words.sh\n[ "$words" = "${"new ".repeat(words)}" ]\n`,
    },
    flags: ["--public-test", "check.sh"],
  }),
  pytest: (words: number, python: string) => ({
    ending: "py",
    rest: {
      "words.py": `import glob
import importlib


def words():
    return [importlib.import_module(path[:-3].replace("/", ".")).word for path in glob.glob("parts/*/*.py")]
`,
      "test_words.py": `from words import words\n\n\ndef test_words():\n    assert words() == ["new"] * ${words}\n`,
    },
    flags: ["--python", python],
  }),
  node: (words: number) => ({
    ending: "js",
    rest: {
      "package.json": '{ "scripts": { "test": "node --test" } }\n',
      "words.js": `const paths = require("node:fs").readdirSync("parts", { recursive: true });
exports.words = () => paths.filter((path) => path.endsWith(".js")).map((path) => require("./parts/" + path).word);
`,
      "words.test.js": `const assert = require("node:assert");
const { test } = require("node:test");
const { words } = require("./words.js");

test("words", () => assert.deepEqual(words(), Array(${words}).fill("new")));
`,
    },
    flags: [],
  }),
};

export type Suite = keyof typeof suites;

/** Its fix edits, adds and deletes `each` files, and makes one folder and empties another. */
export function projectOf(suite: Suite, each: number, python = ""): Project {
  const { ending, rest, flags } = suites[suite](2 * each, python);
  const name = suite === "node" ? "exports.word" : "word";
  const parts = (folder: string, word: string): Texts =>
    Object.fromEntries(times(each, (at) => [`parts/${folder}/part_${at}.${ending}`, `${name}="${word}"\n`]));
  return {
    old: { ...rest, ...parts("edited", "old"), ...parts("deleted", "gone") },
    fixed: { ...rest, ...parts("edited", "new"), ...parts("added", "new") },
    flags,
  };
}
