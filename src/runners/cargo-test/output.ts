import { dirname, join, relative } from "node:path";
import { at, fromJson, listAt, stringAt, stringsAt, type Table } from "../../environment/manifests/data.ts";
import { unique } from "../../support/collections.ts";
import { groupAt } from "../builds/compiled.ts";
import { buildFailure } from "../builds/failure.ts";
import type { TestResult } from "../runner.ts";

/** Its folders and files are relative to the project. */
export interface TestBinary {
  readonly workspace: string;
  readonly crate: string;
  /** The target's first source file. */
  readonly root: string;
  readonly kind: "lib" | "bin" | "test" | "example" | "bench";
  readonly name: string;
  readonly executable: string;
  /** What `cargo test` would give it. */
  readonly env: Readonly<Record<string, string>>;
}

export interface CargoBuild {
  readonly binaries: readonly TestBinary[];
  /** The crates that may have doctests. */
  readonly documented: readonly Pick<TestBinary, "workspace" | "crate">[];
  /** One for each workspace, and one for each test or example that does not compile. */
  readonly groups: readonly TestResult[];
}

/** Reads what `shim/build.sh` printed: Cargo's JSON messages among its words for people. */
export function readBuild(lines: readonly string[]): CargoBuild {
  const builds = `\n${lines.join("\n")}`
    .split("\n@workspace ")
    .slice(1)
    .map((section) => readWorkspace(section.split("\n")));
  return {
    binaries: builds.flatMap(({ binaries }) => binaries),
    documented: builds.flatMap(({ documented }) => documented),
    groups: builds.flatMap(({ groups }) => groups),
  };
}

function readWorkspace([workspace = ".", projectLine = "", buildLine = "", ...lines]: readonly string[]): CargoBuild {
  const [project, build] = [projectLine.slice("@project ".length), buildLine.slice("@build ".length)];
  const messages = Map.groupBy(lines.filter((line) => line.startsWith("{")).map(fromJson), ({ reason }) => reason);
  const of = (reason: string): Table[] => messages.get(reason) ?? [];
  const own = (path = project): string => relative(project, path) || ".";
  const crateOf = (message: Table): string => dirname(own(stringAt(message, "manifest_path")));
  const rootOf = (message: Table): string => own(stringAt(message, "target", "src_path"));

  const artifacts = of("compiler-artifact").filter((message) => stringAt(message, "executable"));
  const isTest = (message: Table): boolean => at(message, "profile", "test") === true;
  const libraries = of("build-script-executed").flatMap((script) =>
    stringsAt(script, "linked_paths").map((path) => path.replace(/^\w+=/, "")),
  );
  const binaries = artifacts.filter(isTest).map((message): TestBinary => {
    const executable = stringAt(message, "executable") ?? "";
    const isKin = (other: Table): boolean => other.package_id === message.package_id;
    const script = of("build-script-executed").find(isKin);
    const programs = artifacts.filter((other) => isKin(other) && !isTest(other) && kindOf(other) === "bin");
    const env = {
      CARGO_MANIFEST_DIR: join(project, crateOf(message)),
      CARGO_PKG_VERSION: /[#@ ](\d[^\s@#]*)( \(.*)?$/.exec(String(message.package_id))?.[1] ?? "",
      LD_LIBRARY_PATH: unique([dirname(executable), ...libraries.filter((path) => path.startsWith(build))]).join(":"),
      ...(script && { OUT_DIR: script.out_dir, ...Object.fromEntries(listAt(script, "env").filter(Array.isArray)) }),
      ...Object.fromEntries(
        programs.map((program) => [`CARGO_BIN_EXE_${stringAt(program, "target", "name")}`, program.executable]),
      ),
    };
    const name = stringAt(message, "target", "name") ?? "";
    return { workspace, crate: crateOf(message), root: rootOf(message), kind: kindOf(message), name, executable, env };
  });

  // Anything may depend on a library, so its failure is the whole workspace's.
  const errors = of("compiler-message").filter((message) => stringAt(message, "message", "level")?.startsWith("error"));
  const byGroup = Map.groupBy(errors, (message) =>
    /^(test|example|bench)$/.test(kindOf(message)) ? rootOf(message) : workspace,
  );
  const failures = [...byGroup].map(([id, all]) =>
    buildFailure(groupAt(id), unique(all.map(describeError)).join("\n")),
  );
  const said = lines.filter((line) => !/^[{@]/.test(line)).join("\n");
  const [complaint] = /^error(?!: (could not compile|no library targets))[\s\S]*/m.exec(said) ?? [];
  const isSilent = lines.includes("@failed") && errors.length === 0 && !said.includes("no library targets");
  const whole: TestResult =
    complaint || isSilent
      ? buildFailure(groupAt(workspace), complaint ?? said.slice(-2000))
      : { ...groupAt(workspace), outcome: "passed", message: "", durationMs: 0 };
  return {
    binaries,
    documented: of("doctests").map((message) => ({ workspace, crate: crateOf(message) })),
    groups: byGroup.has(workspace) ? failures : [whole, ...failures],
  };
}

function kindOf(message: Table): TestBinary["kind"] {
  const kinds = stringsAt(message, "target", "kind");
  return (["bin", "test", "example", "bench"] as const).find((kind) => kinds.includes(kind)) ?? "lib";
}

function describeError(message: Table): string {
  const span = listAt(message, "message", "spans").find((one) => at(one, "is_primary"));
  const place = span ? `${at(span, "file_name")}:${at(span, "line_start")}: ` : "";
  return `${place}${stringAt(message, "message", "message")}\n${stringAt(message, "message", "rendered") ?? ""}`;
}
