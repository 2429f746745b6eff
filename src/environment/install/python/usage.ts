import { basename } from "node:path";
import { pluginsFor } from "../../../runners/pytest/plugins.ts";
import { projectSettings, wordsOf } from "../../../runners/pytest/settings.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import { normalName } from "../../manifests/requirements.ts";

/** What a project's own text shows it to use, whatever its manifests say. */
export interface Usage {
  byTests(name: string): boolean;
  /** Whether a test file imports it whatever the circumstances. */
  isVital(name: string): boolean;
  bySource(name: string): boolean;
  /** Whether a test runs it as a program. */
  isStarted(name: string): boolean;
  /** Well-known testing packages that the tests or pytest's settings plainly need. */
  readonly evident: readonly string[];
}

export const testFile = /(^|\/)(tests?|testing)\/.*\.py$|(^|\/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$/;
const notSource = /^(docs?|examples?|scripts?|tools?|bench\w*|\.\w+)\/|^(setup|noxfile|tasks)\.py$/;

const modulesOf: Readonly<Record<string, string>> = {
  attrs: "attr",
  beautifulsoup4: "bs4",
  pillow: "pil",
  "scikit-learn": "sklearn",
  "scikit-image": "skimage",
  protobuf: "google",
  dnspython: "dns",
  pycryptodome: "crypto",
  "opencv-python": "cv2",
  djangorestframework: "rest-framework",
};
/** A name is never guessed from an import: a stranger may own it. */
const wellKnown = [
  "mock",
  "hypothesis",
  "freezegun",
  "parameterized",
  "responses",
  "pretend",
  "testfixtures",
  "pyfakefs",
  "pytz",
  "six",
  "pyyaml",
  "typing-extensions",
  "numpy",
  "requests",
  "setuptools",
];
const signs: readonly (readonly [RegExp, string])[] = [
  [/def \w+\([^)]*\bmocker\b/, "pytest-mock"],
  [/mark\.asyncio\b/, "pytest-asyncio"],
  [/def test\w+\([^)]*\bbenchmark\b/, "pytest-benchmark"],
  [/mark\.timeout\b/, "pytest-timeout"],
];

export function usageIn(files: Snapshot): Usage {
  const paths = [...files.paths].filter((path) => path.endsWith(".py"));
  const textOf = (some: readonly string[]): string => some.map((path) => files.text(path)).join("\n");
  const tests = textOf(paths.filter((path) => testFile.test(path)));
  const source = textOf(paths.filter((path) => !testFile.test(path) && !notSource.test(path)));
  const own = new Set(paths.flatMap((path) => [basename(path, ".py"), ...path.split("/").slice(0, 2)]).map(normalName));
  const [inTests, inSource] = [importsIn(tests), importsIn(source)];
  const plainlyInTests = importsIn(tests.replace(/^[ \t].*|.*importorskip.*/gm, ""));
  const started = new Set(
    [...tests.matchAll(/(?:["']-m["'],|(?:run|call|output|Popen)\(\s*\[)\s*["']([\w-]+)/g)].map(([, name]) => name),
  );
  const settings = projectSettings(files) ?? {};
  const words = [...wordsOf(settings.addopts), ...Object.keys(settings).filter((key) => !key.startsWith("env_"))];
  return {
    byTests: (name) => isAmong(name, inTests),
    isVital: (name) => isAmong(name, plainlyInTests),
    bySource: (name) => isAmong(name, inSource),
    isStarted: (name) => started.has(name),
    evident: [
      ...wellKnown.filter((name) => isAmong(name, plainlyInTests) && !own.has(name)),
      ...signs.filter(([sign]) => sign.test(tests)).map(([, name]) => name),
      ...pluginsFor(words),
      ...wordsOf(settings.required_plugins),
      ...(inTests.has("pkg-resources") || inSource.has("pkg-resources") ? ["setuptools<81"] : []),
    ],
  };
}

function importsIn(text: string): Set<string> {
  const found = text.matchAll(
    /^[ \t]*(?:>>> )?(?:from|import) +(\w+)|(?:importorskip|import_module|find_spec)\(\s*["'](\w+)/gm,
  );
  return new Set([...found].map(([, stated, named]) => normalName(stated ?? named ?? "")));
}

function isAmong(name: string, modules: ReadonlySet<string>): boolean {
  const bare = name.replace(/^(python-|py-?)|-?(python|py)$|-(binary|cffi)$/g, "");
  const guesses = [
    name,
    bare,
    name.replaceAll("-", ""),
    name.replace(/^(ruamel|zope|jaraco|backports)-.*/, "$1"),
    modulesOf[name] ?? "",
  ];
  return guesses.some((guess) => modules.has(guess));
}
