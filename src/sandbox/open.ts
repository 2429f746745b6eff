import { SetupError } from "../support/errors.ts";
import type { Scratch } from "../support/scratch.ts";
import { bubblewrapSandbox } from "./bubblewrap.ts";
import { directSandbox } from "./direct.ts";
import { probe } from "./probe.ts";
import { lastResort, sandboxFailure } from "./remedies.ts";
import type { Sandbox, Wishes } from "./sandbox.ts";

export { defaultLimits } from "./probe.ts";

export const sandboxKinds = ["auto", "bubblewrap", "container", "none"] as const;
export type SandboxKind = (typeof sandboxKinds)[number];

/** `auto` takes the first that works of bubblewrap and a container, and never goes without. */
export async function openSandbox(kind: SandboxKind, scratch: Scratch, wishes: Wishes = {}): Promise<Sandbox> {
  if (wishes.image && (kind === "bubblewrap" || kind === "none"))
    throw new SetupError("usage_error", `--image needs a container, so leave out --sandbox ${kind}.`);
  if (kind === "none") return directSandbox(scratch);
  const ways = {
    bubblewrap: () => openBubblewrap(scratch),
    container: async () => await (await import("./container/index.ts")).openContainer(scratch, wishes),
  };
  const order =
    kind !== "auto" ? [kind] : wishes.image ? (["container"] as const) : (["bubblewrap", "container"] as const);
  const failures: string[] = [];
  for (const way of order) {
    try {
      const sandbox = await ways[way]();
      return { ...sandbox, passedOver: [...failures, ...(sandbox.passedOver ?? [])] };
    } catch (error) {
      if (!(error instanceof SetupError && error.code === "sandbox_unavailable")) throw error;
      failures.push(error.message);
    }
  }
  throw new SetupError("sandbox_unavailable", [...failures, lastResort].join(" "));
}

async function openBubblewrap(scratch: Scratch): Promise<Sandbox> {
  const sandbox = bubblewrapSandbox();
  const { exitCode, log } = await probe(sandbox.run, scratch, ": > probe");
  if (exitCode !== 0) throw sandboxFailure(log);
  return sandbox;
}
