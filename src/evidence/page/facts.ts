import type { RunPage } from "./schema.ts";
import type { StoredEvidence, StoredReceipt } from "./stored.ts";

/** The receipt's main entries. They name no user and no folder, since a page gets passed around. */
export function factsOf(receipt: StoredReceipt, { isolation, candidates }: StoredEvidence): RunPage["facts"] {
  const facts = {
    Run: receipt.run_id,
    Project: receipt.target_url,
    "Base commit": receipt.base_commit,
    "Tree digest": receipt.target_digest_before,
    "Patch SHA-256": candidates.find(({ index }) => index === receipt.selected_index)?.sha256,
    Proposer: receipt.provider,
    Model: receipt.model,
    Runner: receipt.environment.runner,
    Sandbox: isolation?.sandbox,
    Files: isolation?.filesystem,
    Network: isolation?.network,
    Version: `patchwarden ${receipt.environment.patchwarden}`,
  };
  return Object.entries(facts).flatMap(([name, value]) => (value ? [{ name, value }] : []));
}
