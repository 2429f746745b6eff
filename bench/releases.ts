import { copyFileSync, existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { cache, ensureVirtualenv } from "../scripts/setup.ts";
import { sha256 } from "../src/support/digest.ts";
import { cli, expect, type Row, ratio, scratch, timed } from "./measure.ts";
import { installNodeModules, type Registry, unpack } from "./registry.ts";
import { copyAndRun, patchFileFor, type Subject } from "./subject.ts";

/** A real bug: one file of an older release, under the tests of the release that fixed it. */
interface Release {
  readonly name: string;
  readonly registry: Registry;
  readonly broken: string;
  readonly fixed: string;
  readonly file: string;
  /** What its tests import. */
  readonly needs: readonly string[];
  /** Makes the maintainers' fix subtly wrong. */
  readonly spoil: (fixedSource: string) => string;
}

const releases: readonly Release[] = [
  {
    name: "sqlparse",
    registry: "pypi",
    broken: "0.5.1",
    fixed: "0.5.2",
    file: "sqlparse/filters/others.py",
    needs: ["pytest"],
    spoil: (source) => source.replace("T.Comment.Single.Hint", "T.Comment.Multiline.Hint"),
  },
  {
    name: "humanize",
    registry: "pypi",
    broken: "4.12.2",
    fixed: "4.12.3",
    file: "src/humanize/filesize.py",
    needs: ["pytest", "freezegun"],
    spoil: (source) => source.replace('{int(bytes_)} Byte"', '{int(abs_bytes)} Byte"'),
  },
  {
    name: "find-my-way",
    registry: "npm",
    broken: "9.8.0",
    fixed: "9.9.0",
    file: "index.js",
    needs: ["proxyquire@2", "rfdc@1"],
    spoil: (source) => source.replace("return '/' + url.slice(queryStart)", "return '/'"),
  },
];

export async function measureReleases(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const release of releases) rows.push(await measure(release));
  return rows;
}

async function measure(release: Release): Promise<Row> {
  const subject = await prepare(release);
  const { project, fixedSource } = subject;
  const before = digestOf(project);
  const plain = await timed(() => copyAndRun(subject, fixedSource));
  expect("The plain run's exit code", plain.value, 0);

  const state = scratch.folder();
  const verify = (source: string): ReturnType<typeof cli> =>
    cli(["verify", project, "--patch", patchFileFor(subject, source)], { state });
  const right = await timed(() => verify(fixedSource));
  expect(`The verdict on the fix for ${release.name}`, right.value.verdict, "verified");
  const wrong = await timed(() => verify(release.spoil(fixedSource)));
  expect("Whether the wrong fix was turned down", ["rejected", "needs_review"].includes(wrong.value.verdict), true);
  expect("The project's digest", digestOf(project), before);
  return {
    work: `\`verify\`, ${release.name} ${release.fixed}`,
    target: "none",
    measured: `${ratio(right.seconds, plain.seconds)}; ${ratio(wrong.seconds, plain.seconds)} for a wrong fix next`,
    basis: `${right.seconds.toFixed(1)} s against ${plain.seconds.toFixed(1)} s`,
  };
}

/** Of every file, ignored ones too: the product's own digest would be no independent witness. */
function digestOf(folder: string): string {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return `${path} ${entry.isFile() ? sha256(readFileSync(path)) : entry.isSymbolicLink() ? readlinkSync(path) : ""}`;
  });
  return sha256(entries.sort().join("\n"));
}

/** A plain folder, with its dependencies installed in it as a user would. */
async function prepare(release: Release): Promise<Subject> {
  const [old, project] = [
    await unpack(release.registry, release.name, release.broken),
    await unpack(release.registry, release.name, release.fixed),
  ];
  const original = join(project, "..", "fixed-source");
  if (!existsSync(original)) copyFileSync(join(project, release.file), original);
  copyFileSync(join(old, release.file), join(project, release.file));
  const sources = { project, file: release.file, fixedSource: readFileSync(original, "utf8") };
  if (release.registry === "npm") {
    if (!existsSync(join(project, "node_modules"))) installNodeModules(project, release.needs);
    return { ...sources, plainCommand: [process.execPath, "--test"] };
  }
  const python = await ensureVirtualenv(join(project, ".venv").slice(cache.length), release.needs);
  if (!python) throw new Error(`Could not install ${release.needs.join(" and ")}.`);
  return { ...sources, plainCommand: ["env", "PYTHONPATH=src", python, "-m", "pytest", "-q"] };
}
