import type { ProposerFactory, ProposerOptions } from "./proposer.ts";
import type { ProviderName, Source } from "./sources.ts";
import type { WireFactory } from "./wire/wire.ts";

async function over(wire: WireFactory): Promise<ProposerFactory> {
  return (await import("./model/index.ts")).modelProposer(wire);
}

/** Loaded on demand: a vendor's SDK is slow to import. */
const providers: Record<ProviderName, (options: ProposerOptions) => Promise<ProposerFactory>> = {
  search: async () => (await import("./search/index.ts")).searchProposer,
  claude: async () => over((await import("./wire/messages.ts")).messagesWire),
  openai: async ({ baseUrl }) =>
    over(baseUrl ? (await import("./wire/chat.ts")).chatWire : (await import("./wire/responses.ts")).responsesWire),
  command: async () => (await import("./command/index.ts")).commandProposer,
  deterministic: async () => (await import("./deterministic/index.ts")).deterministicProposer,
};

export async function prepareProposer(source: Source, options: ProposerOptions): ReturnType<ProposerFactory> {
  const factory =
    "agent" in source
      ? (await import("./agent/index.ts")).agentProposer(source.agent)
      : await providers[source.provider](options);
  return await factory({ ...options, model: source.model ?? options.model });
}
