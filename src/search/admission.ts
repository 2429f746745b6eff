import { isSettled, type Reason } from "../referee/reasons.ts";
import type { Entry } from "./candidate.ts";

export interface ByteLimits {
  readonly maxCandidateBytes: number;
  readonly maxTotalCandidateBytes: number;
}

export function repeatOf(index: number, how = ""): Reason {
  return { code: "repeated_proposal", message: `It is the same as candidate ${index}${how}, and was not run again.` };
}

export function overByteLimit(bytes: number, most: number): Reason {
  const message = `It changes ${bytes} bytes, over the limit of ${most} (--max-candidate-bytes).`;
  return { code: "candidate_byte_limit", message };
}

/** Decides which proposals are worth a run. Its answers depend on the order in which it sees them. */
export class Admission {
  readonly #limits: ByteLimits;
  readonly #duties: readonly string[];
  readonly #seen = new Map<string, number>();
  readonly #counted = new Set<string>();
  #totalBytes = 0;

  constructor(limits: ByteLimits, duties: readonly string[]) {
    this.#limits = limits;
    this.#duties = duties;
  }

  /** All that is wrong with the entry so far. */
  faultsOf(entry: Entry): Reason[] {
    const faults = [...(entry.faults ?? [])];
    if (!isSettled(faults)) faults.unshift(...this.#tooLarge(entry));
    // A failed request says nothing of what the next one will bring.
    if (faults.some(({ code }) => code === "provider_error" || code === "global_timeout")) return faults;
    const identity = this.identityOf(entry);
    const first = this.#seen.get(identity);
    if (first !== undefined) return [repeatOf(first)];
    this.#seen.set(identity, entry.index);
    return faults;
  }

  /** Entries of one identity would get one ruling. */
  identityOf(entry: Entry): string {
    return JSON.stringify([entry.sha256, entry.faults ?? [], this.#unreasoned(entry)]);
  }

  /** Only a form that has room for reasons owes them. */
  missingReasoning(entry: Entry): Reason[] {
    return this.#unreasoned(entry).map((duty) => ({
      code: "missing_policy_reasoning",
      message: `The proposal gives no reason for the duty ${duty}.`,
    }));
  }

  #unreasoned({ reasons }: Entry): string[] {
    return reasons ? this.#duties.filter((duty) => !Object.hasOwn(reasons, duty) || !reasons[duty]?.trim()) : [];
  }

  #tooLarge({ size: { bytes }, sha256 }: Entry): Reason[] {
    const { maxCandidateBytes, maxTotalCandidateBytes } = this.#limits;
    if (bytes > maxCandidateBytes) return [overByteLimit(bytes, maxCandidateBytes)];
    if (this.#counted.has(sha256)) return [];
    if (this.#totalBytes + bytes > maxTotalCandidateBytes) {
      return [
        {
          code: "aggregate_byte_limit",
          message: `With it, the candidates change over ${maxTotalCandidateBytes} bytes in all (--max-total-candidate-bytes).`,
        },
      ];
    }
    this.#counted.add(sha256);
    this.#totalBytes += bytes;
    return [];
  }
}
