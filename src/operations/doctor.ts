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

const compilers: Record<string, (files: Snapshot) => string> = {
  "go test": (files) => goToolchain(files)?.description ?? fail("For Go projects, put go on PATH."),
  "cargo test": (files) => rustToolchain(files)?.description ?? fail("For Rust projects, put cargo and rustc on PATH."),
  maven: () => `${findMaven().description}, with ${findJdk(0).description}`,
};

/** Says what works on this machine, and how to fix what does not. It runs none of the project's tests. */
export const doctor = defineOperation(
  runOptions.pick({ repo: true, python: true, sandbox: true, image: true }),
  doctorResultSchema,
  async ({ repo, python, sandbox: kind, image }, { signal }) => {
    const scratch = new Scratch();
    const sandbox = once(() =>
      openSandbox(kind, scratch, { image, folder: isRealFolder(realPath(repo)) ? repo : undefined }),
    );
    const target = once(() => new Target(repo, scratch));
    const workshop = once(async () => {
      const options = { limits: defaultLimits, concealed: [], python, signal: signal ?? new AbortController().signal };
      const opened = await sandbox().catch(() => fail("It cannot be tried until the sandbox works."));
      return new Workshop({ ...options, target: target(), sandbox: opened });
    });

    // Root, or a profile, may be let past these settings, so they are named only where bubblewrap has failed.
    const hindrances = async (): Promise<string[]> => {
      const chosen = await sandbox().catch(() => undefined);
      const wasTried = !image && (kind === "auto" || kind === "bubblewrap");
      return wasTried && chosen?.isolation.sandbox !== "bubblewrap" ? obstacles() : [];
    };

    const checks: readonly (readonly [name: string, essential: boolean, look: () => string | Promise<string>])[] = [
      ["git", true, () => findProgram("git") ?? fail("git is not on PATH. Install it.")],
      ["sandbox", true, async () => choiceOf(await sandbox())],
      ...(await hindrances()).map((why): (typeof checks)[number] => ["namespaces", false, () => fail(why)]),
      ["pytest", false, async () => await pytestVersion(await workshop())],
      [
        "node:test",
        false,
        async () => {
          const opened = await workshop();
          return (opened.image ? imageProgram(opened.image, "node") : opened.node()).description;
        },
      ],
      ...Object.entries(compilers).map(([name, find]): (typeof checks)[number] => [
        name,
        false,
        async () => {
          const opened = await workshop();
          if (opened.image) fail("An image's toolchain can be used only by way of --test-cmd.");
          return find(opened.target.workingTree);
        },
      ]),
      [
        "tests",
        false,
        async () =>
          `${(detectSuite(target().workingTree, await workshop()) ?? fail(noTestsFound(target().folder).message)).name} in ${target().folder}`,
      ],
      [
        "policy",
        false,
        () =>
          loadPolicy(target().workingTree).digest
            ? "valid"
            : "none, so the defaults apply; `patchwarden init` writes one",
      ],
      ["signing key", false, () => signingKey() && publicKeyPath()],
      ...Object.entries(keyVariables).map(([provider, names]): (typeof checks)[number] => {
        const [set] = Object.keys(variablesSet(names));
        return [
          provider,
          false,
          () => (set ? `${set} is set (not tried)` : fail(`Set ${names[0]} to use --provider ${provider}.`)),
        ];
      }),
    ];
    const findings: DoctorResult["checks"] = [];
    for (const [name, essential, look] of checks) {
      try {
        findings.push({ name, ok: true, essential, detail: await look() });
      } catch (error) {
        const isBrokenPolicy = error instanceof SetupError && error.code === "invalid_policy";
        findings.push({ name, ok: false, essential: essential || isBrokenPolicy, detail: messageOf(error) });
      }
    }
    scratch.remove();
    return {
      schema_version: "patchwarden-doctor/v1" as const,
      ok: findings.every(({ ok, essential }) => ok || !essential),
      checks: findings,
    };
  },
);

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
  if (workshop.image) fail(`${lastLines(log, 1)}. Pass --install, or name an image that has pytest.`);
  return fail(`${lastLines(log, 1)}. Run \`${python.executable} -m pip install pytest\`, or pass --python.`);
}

function fail(message: string): never {
  throw new Error(message);
}
