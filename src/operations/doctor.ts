import { z } from "zod";
import { goToolchain } from "../environment/go.ts";
import { imageProgram } from "../environment/image.ts";
import { findJdk, findMaven } from "../environment/java.ts";
import { rustToolchain } from "../environment/rust.ts";
import { publicKeyPath, signingKey } from "../evidence/keys.ts";
import { loadPolicy } from "../policy/policy.ts";
import { variablesSet } from "../proposers/redact.ts";
import { keyVariables } from "../proposers/sources.ts";
import { detectSuite, noTestsFound } from "../runners/detect.ts";
import { Workshop } from "../runners/workshop.ts";
import { defaultLimits, openSandbox } from "../sandbox/open.ts";
import { obstacles } from "../sandbox/remedies.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { once } from "../support/collections.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { findProgram, isRealFolder, realPath } from "../support/places.ts";
import { Scratch } from "../support/scratch.ts";
import { lastLines } from "../support/text.ts";
import type { Snapshot } from "../target/snapshot.ts";
import { Target } from "../target/target.ts";
import { defineOperation } from "./operation.ts";
import { runOptions } from "./options.ts";

const doctorOptions = runOptions.pick({ repo: true, python: true, sandbox: true, image: true });
const findingSchema = z.object({
  name: z.string(),
  ok: z.boolean(),
  /** Whether nothing can be judged without it. */
  essential: z.boolean(),
  /** What was found; where it does not work, also how to fix it. */
  detail: z.string(),
});
const doctorResultSchema = z.object({
  schema_version: z.literal("patchwarden-doctor/v1"),
  ok: z.boolean(),
  checks: z.array(findingSchema),
});

export type DoctorResult = z.output<typeof doctorResultSchema>;

interface Check {
  readonly name: string;
  readonly essential?: true;
  /** Says what it found, or throws what to do about it. */
  readonly look: () => string | Promise<string>;
}

/** Says what works on this machine, and how to fix what does not. It runs none of the project's tests. */
export const doctor = defineOperation(doctorOptions, doctorResultSchema, async (options, context) => {
  const { repo, python, sandbox: kind, image } = options;
  const { signal = new AbortController().signal } = context;
  const scratch = new Scratch();
  const sandbox = openSandbox(kind, scratch, { image, folder: isRealFolder(realPath(repo)) ? repo : undefined });
  const chosen = await sandbox.catch(() => undefined);
  const target = once(() => new Target(repo, scratch));
  const workshop = once(() => {
    const settings = { limits: defaultLimits, concealed: [], python, signal };
    const opened = chosen ?? fail("It cannot be tried until the sandbox works.");
    return new Workshop({ ...settings, target: target(), sandbox: opened });
  });
  // Root, or a profile, may be let past the kernel's settings, so they are named only where bubblewrap has failed.
  const hasFailed = !image && (kind === "auto" || kind === "bubblewrap") && chosen?.isolation.sandbox !== "bubblewrap";

  const checks: readonly Check[] = [
    { name: "git", essential: true, look: () => findProgram("git") ?? fail("git is not on PATH. Install it.") },
    { name: "sandbox", essential: true, look: async () => choiceOf(await sandbox) },
    ...(hasFailed ? obstacles() : []).map((why) => ({ name: "namespaces", look: () => fail(why) })),
    ...toolchainChecks(workshop),
    { name: "tests", look: () => suiteIn(target(), workshop()) },
    { name: "policy", look: () => policyIn(target()) },
    { name: "signing key", look: () => signingKey() && publicKeyPath() },
    ...Object.entries(keyVariables).map(([name, variables]) => ({ name, look: () => keyOf(name, variables) })),
  ];
  const findings: DoctorResult["checks"] = [];
  for (const check of checks) findings.push(await findingOf(check));
  scratch.remove();
  return {
    schema_version: "patchwarden-doctor/v1" as const,
    ok: findings.every(({ ok, essential }) => ok || !essential),
    checks: findings,
  };
});

async function findingOf({ name, essential, look }: Check): Promise<DoctorResult["checks"][number]> {
  try {
    return { name, ok: true, essential: essential === true, detail: await look() };
  } catch (error) {
    const isBrokenPolicy = error instanceof SetupError && error.code === "invalid_policy";
    return { name, ok: false, essential: essential ?? isBrokenPolicy, detail: messageOf(error) };
  }
}

function toolchainChecks(workshop: () => Workshop): Check[] {
  const onHost = (name: string, find: (files: Snapshot) => string | undefined, advice = ""): Check => ({
    name,
    look: () => {
      if (workshop().image) fail("An image's toolchain can be used only by way of --test-cmd.");
      return find(workshop().target.workingTree) ?? fail(advice);
    },
  });
  return [
    { name: "pytest", look: () => pytestVersion(workshop()) },
    { name: "node:test", look: () => nodeVersion(workshop()) },
    onHost("go test", (files) => goToolchain(files)?.description, "For Go projects, put go on PATH."),
    onHost(
      "cargo test",
      (files) => rustToolchain(files)?.description,
      "For Rust projects, put cargo and rustc on PATH.",
    ),
    onHost("maven", () => `${findMaven().description}, with ${findJdk(0).description}`),
  ];
}

function choiceOf({ isolation: { sandbox, version, container }, passedOver = [] }: Sandbox): string {
  if (sandbox === "none") return "none, as asked: nothing is isolated";
  if (!container) return `bubblewrap ${version} starts, with a copy-on-write layer`;
  const { engine, runtime, image } = container;
  const chosen = `a container starts, in ${engine} ${version} with ${runtime} and the toolchains of ${image ?? "this machine"}`;
  return passedOver.length > 0 ? `${chosen}. Passed over: ${passedOver.join(" ")}` : chosen;
}

async function pytestVersion(workshop: Workshop): Promise<string> {
  const python = workshop.python();
  const command = [python.executable, "-c", "import sys; del sys.path[0]; import pytest; print(pytest.__version__)"];
  const { exitCode, log } = await workshop.run(workshop.target.workingTree, {
    command,
    toolchains: [python],
    timeoutMs: 60_000,
  });
  if (exitCode === 0) return `pytest ${lastLines(log, 1)} for ${python.executable}`;
  const other = workshop.image ? "name an image that has pytest" : "name an interpreter that has it with --python";
  return fail(`${lastLines(log, 1)}. Pass --install to a run, or ${other}.`);
}

function nodeVersion(workshop: Workshop): string {
  return (workshop.image ? imageProgram(workshop.image, "node") : workshop.node()).description;
}

function suiteIn({ workingTree, folder }: Target, workshop: Workshop): string {
  const suite = detectSuite(workingTree, workshop) ?? fail(noTestsFound(folder).message);
  return `${suite.name} in ${folder}`;
}

function policyIn({ workingTree }: Target): string {
  return loadPolicy(workingTree).digest ? "valid" : "none, so the defaults apply; `patchwarden init` writes one";
}

function keyOf(provider: string, variables: readonly string[]): string {
  const [set] = Object.keys(variablesSet(variables));
  return set ? `${set} is set (not tried)` : fail(`Set ${variables[0]} to use --provider ${provider}.`);
}

function fail(message: string): never {
  throw new Error(message);
}
