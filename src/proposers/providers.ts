import { SetupError } from "../support/errors.ts";
import type { ProposerFactory, ProposerOptions } from "./proposer.ts";

/** Loaded on demand: a vendor's SDK is slow to import. */
const providers = {
  search: async () => (await import("./search/index.ts")).searchProposer,
  claude: async () => (await import("./claude/index.ts")).claudeProposer,
  command: async () => (await import("./command/index.ts")).commandProposer,
  deterministic: async () => (await import("./deterministic/index.ts")).deterministicProposer,
} satisfies Record<string, () => Promise<ProposerFactory>>;

export type ProviderName = keyof typeof providers;
export const providerNames = Object.keys(providers) as [ProviderName, ...ProviderName[]];

/** No source leaves the machine unless the user names a provider that sends it. */
export async function prepareProposer(
  named: ProviderName | undefined,
  options: ProposerOptions,
): ReturnType<ProposerFactory> {
  const asked = new Set([named, options.modelCmd && "command", options.proposals && "deterministic"]);
  const [name = "search", rival] = providerNames.filter((provider) => asked.has(provider));
  if (rival) {
    throw new SetupError(
      "usage_error",
      "Name one source of patches: --provider search, --provider claude, --model-cmd CMD or --proposals DIR.",
    );
  }
  const misplaced =
    (options.model && name !== "claude" && "--model goes with --provider claude") ||
    (options.passEnv.length + options.passPath.length > 0 &&
      name !== "command" &&
      "--pass-env and --pass-path go with --model-cmd");
  if (misplaced) throw new SetupError("usage_error", `${misplaced}, and would have no effect here.`);
  return await (await providers[name]())(options);
}
