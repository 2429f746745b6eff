import type { TestSet } from "./baseline.ts";
import type { Supply } from "./dependencies/supply.ts";
import type { Scope } from "./screen/scope.ts";

/** The question that is put to a referee. */
export interface Brief extends Scope {
  readonly publicTests: TestSet;
  readonly sealedTests: TestSet | undefined;
  readonly mustPass: readonly string[];
  readonly issue: string | undefined;
  /** Take no short cut to a rejection. */
  readonly cold: boolean;
  /** The packages that a patch may add, or take from a new source. */
  readonly allowedDependencies?: readonly string[];
  /** Set where we install the dependencies. */
  readonly supply?: Supply;
}
