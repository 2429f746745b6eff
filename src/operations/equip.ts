import type { FileChange } from "../patch/change.ts";
import { changesDependencies, screenDependencies } from "../referee/dependencies/screen.ts";
import { Supply } from "../referee/dependencies/supply.ts";
import type { Workshop } from "../runners/workshop.ts";
import type { Emit } from "../search/events.ts";
import type { RunOptions } from "./options.ts";
import type { Pinned } from "./pin.ts";
import type { chooseTests } from "./test-sets.ts";

type Tests = ReturnType<typeof chooseTests>;

export function allowedDependencies({ policy }: Pinned, { allowDependency }: RunOptions): string[] {
  return [...policy.allowed_dependencies, ...allowDependency];
}

/** Installs the base's dependencies, where that is wanted. They stay in the cache at least until `signal` fires. */
export async function openSupply(
  pinned: Pinned,
  options: RunOptions,
  workshop: Workshop,
  signal: AbortSignal,
  emit: Emit,
): Promise<Supply | undefined> {
  const { target, base } = pinned;
  if (!(options.install ?? target.origin !== undefined)) return undefined;
  const { installing } = await import("../environment/install/installers.ts");
  const onInstall = (what: string): void => emit({ type: "installing", what });
  const install = installing({
    target,
    base,
    python: options.python,
    runJob: workshop.runJob,
    image: workshop.image,
    signal,
    onInstall,
  });
  return await Supply.open(workshop, base, allowedDependencies(pinned, options), install);
}

/** The tests, each run with the packages that its snapshot asks for. */
export async function testsSupplied(
  supply: Supply,
  choose: (workshop: Workshop) => Tests,
  { base }: Pinned,
  expected: readonly FileChange[] = [],
): Promise<Tests> {
  const { failure } = supply;
  // A runner may have to see its own package in order to be found, and only the patch can install that.
  const isMended =
    failure?.isUnresolvable &&
    changesDependencies(expected, base) &&
    screenDependencies(expected, base, supply.allowed).length === 0;
  const workshop = isMended ? await supply.workshopFor(base.with(expected)) : supply.workshop;
  try {
    const { publicTests, sealedTests } = choose(workshop);
    return {
      publicTests: {
        ...publicTests,
        suite: supply.following(publicTests.suite, workshop, (other) => choose(other).publicTests.suite),
      },
      sealedTests: sealedTests && {
        ...sealedTests,
        suite: supply.following(sealedTests.suite, workshop, (other) => choose(other).sealedTests?.suite),
      },
    };
  } catch (error) {
    throw (!isMended && failure) || error;
  }
}
