import { basename } from "node:path";
import semver from "semver";
import type { Declared } from "../../environment/manifests/declared.ts";
import { languageVersions } from "../../environment/manifests/index.ts";
import { otherNodeAdvice, projectNode } from "../../environment/node.ts";
import { loadPolicy } from "../../policy/policy.ts";
import { unique } from "../../support/collections.ts";
import { SetupError } from "../../support/errors.ts";
import { listSome } from "../../support/text.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Target } from "../../target/target.ts";
import type { InspectResult, Risk } from "./result.ts";

interface Seen {
  readonly target: Target;
  readonly base: Snapshot;
  readonly declared: readonly Declared[];
  readonly testFiles: readonly string[];
}

const goesOnline =
  /\b(requests\.(get|post)|httpx\.(get|post)|urlopen|fetch|axios\.get|https?\.[gG]et|reqwest::get)\(\s*["'`]https?:\/\/(?!localhost|127\.|\[::1)/;
const usesHistory = /["'`]git["',\s]+(log|describe|rev-parse|rev-list|ls-files)\b/;
const service =
  /^(psycopg2?(-binary)?|asyncpg|pg|mysql(2|client)|pymongo|mongodb|mongoose|(io)?redis|selenium(-webdriver)?|(@|pytest-)?playwright(\/test)?|puppeteer)$|testcontainers/;
const compiled = /^(binding\.gyp|CMakeLists\.txt|meson\.build)$|\.pyx$/;

/** What could keep a run from a verdict. Each is a guess from the files, with its next step. */
export function risksOf({ target, base, declared, testFiles }: Seen): Risk[] {
  const asked = declared.filter(({ locked }) => !locked);
  const testsWith = (sign: RegExp): string[] => testFiles.filter((path) => sign.test(base.text(path)));
  const isLocked = new Set(declared.filter(({ locked }) => locked).map(({ ecosystem }) => ecosystem));
  const floats = ({ ecosystem, version, name }: Declared): boolean =>
    !isLocked.has(ecosystem) && name !== "*" && /python|node|cargo/.test(ecosystem) && !/^=*\d[^*\s,]*$/.test(version);
  const lacksModules = ({ ecosystem }: Declared): boolean =>
    ecosystem === "node" && !target.origin && target.survey.nodeModules.length === 0;
  const filesOf = (packages: readonly Declared[]): string[] => packages.map(({ file }) => file);
  const node = projectNode().version;
  const otherNodes = languageVersions(base).filter(
    ({ ecosystem, version }) => ecosystem === "node" && semver.validRange(version) && !semver.satisfies(node, version),
  );
  const signs: readonly (readonly [code: string, found: readonly string[], message: (found: string) => string])[] = [
    [
      "not_installed",
      filesOf(asked.filter(lacksModules)),
      (files) => `There is no node_modules for ${files}. Install the packages, or pass --install.`,
    ],
    [
      "language_version",
      otherNodes.map(({ version, file }) => `${version} (${file})`),
      (versions) => `The project asks for Node ${versions}, and this is ${node}. ${otherNodeAdvice}`,
    ],
    [
      "unlocked_dependencies",
      filesOf(asked.filter(floats)),
      (files) => `No lockfile fixes the versions in ${files}, so an install may get newer ones than the tests know.`,
    ],
    [
      "outside_source",
      filesOf(asked.filter(({ source }) => /:\/\/|^git(hub|lab)?[:@+]/.test(source ?? ""))),
      (files) => `Some packages in ${files} come from outside your registry, which an install has to reach.`,
    ],
    [
      "needs_compiler",
      [...base.paths].filter((path) => compiled.test(basename(path))),
      (files) => `There is native code to build (${files}), which needs a compiler and its libraries on this machine.`,
    ],
    [
      "needs_service",
      asked.map(({ name }) => name).filter((name) => service.test(name)),
      (names) =>
        `The sandbox has no database, browser or Docker (${names}). List tests that need one in known_failures.`,
    ],
    [
      "needs_network",
      testsWith(goesOnline),
      (files) => `Tests have no network, and ${files} may want it. Those that plainly fail for that are set aside.`,
    ],
    [
      "needs_git_history",
      testsWith(usesHistory),
      (files) => `Tests see no .git, and ${files} may want it. Those that plainly fail for that are set aside.`,
    ],
    [
      "needs_secret_file",
      target.hiddenSecrets,
      (files) => `Files that look like secrets are hidden from the tests: ${files}.`,
    ],
  ];
  return signs.flatMap(([code, found, message]) =>
    found.length > 0 ? [{ code, message: message(listSome(unique(found))) }] : [],
  );
}

export function policyIn(base: Snapshot): { summary: InspectResult["policy"]; risks: Risk[] } {
  try {
    const { policy, digest } = loadPolicy(base);
    const { contracts, demo, metric } = policy;
    const summary = { contracts: Object.keys(contracts), demo: demo?.command ?? null, metric: metric?.command ?? null };
    return { summary: digest ? summary : null, risks: [] };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return { summary: null, risks: [{ code: error.code, message: error.message }] };
  }
}
