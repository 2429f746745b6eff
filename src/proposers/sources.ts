import { z } from "zod";
import { SetupError } from "../support/errors.ts";
import { type AgentName, agentNames } from "./agent/presets.ts";
import type { ProposerOptions } from "./proposer.ts";
import { variablesSet } from "./redact.ts";

const providerNames = ["search", "claude", "openai", "command", "deterministic"] as const;
export type ProviderName = (typeof providerNames)[number];

/** In the order in which they choose a provider. */
export const keyVariables = {
  claude: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
  openai: ["OPENAI_API_KEY"],
} as const;

export type Source = ({ readonly provider: ProviderName } | { readonly agent: AgentName }) & {
  readonly model?: string;
};

/** One `NAME` or `NAME:MODEL`, or a list of them. */
function named(names: readonly string[]): z.ZodOptional<z.ZodType<string | string[], string | string[]>> {
  const form = new RegExp(`^(${names.join("|")})(:.+)?$`);
  return z
    .union([z.string(), z.array(z.string())])
    .refine((given) => [given].flat().every((one) => form.test(one)), `choose from ${names.join(", ")}`)
    .optional();
}

export const sourceOptions = z.object({ provider: named(providerNames), agent: named(agentNames) });
type Options = ProposerOptions & z.output<typeof sourceOptions>;

export interface Choice {
  readonly sources: readonly Source[];
  /** The variable that chose, where no option did. */
  readonly chosenBy: string | null;
  /** Nothing chose, so it is the search. */
  readonly isFallback: boolean;
}

/** Goes by the options and the user's environment alone: nothing in a repository has a say. */
export function chooseSources(options: Options): Choice {
  const asked = askedFor(options);
  const found = asked.length > 0 ? undefined : configured(options.model);
  const chosen = found ? [found.source] : asked;
  const sources = chosen.length > 0 ? chosen : [{ provider: "search" } as const];
  const mistake = mistakeIn(sources, options);
  if (mistake) throw new SetupError("usage_error", mistake);
  return { sources, chosenBy: found?.variable ?? null, isFallback: chosen.length === 0 };
}

function split<Name extends string>(text: string): [Name, string | undefined] {
  const [name, ...model] = text.split(":");
  return [name as Name, model.join(":") || undefined];
}

function askedFor({ provider = [], agent = [], modelCmd, proposals, baseUrl }: Options): Source[] {
  const providers = [provider].flat().map(split<ProviderName>);
  const implied = [modelCmd && "command", proposals && "deterministic", baseUrl && "openai"] as const;
  for (const name of implied)
    if (name && !providers.some(([other]) => other === name)) providers.push([name, undefined]);
  const agents = [agent].flat().map(split<AgentName>);
  return [
    ...providers.map(([name, model]) => ({ provider: name, model })),
    ...agents.map(([name, model]) => ({ agent: name, model })),
  ];
}

function configured(model = ""): { source: Source; variable: string } | undefined {
  const { PATCHWARDEN_PROVIDER: preferred } = variablesSet(["PATCHWARDEN_PROVIDER"]);
  if (preferred) {
    if (!named(["search", "claude", "openai"]).safeParse(preferred).success)
      throw new SetupError("usage_error", "PATCHWARDEN_PROVIDER names no provider. Choose search, claude or openai.");
    const [provider, itsModel] = split<ProviderName>(preferred);
    return { source: { provider, model: model ? undefined : itsModel }, variable: "PATCHWARDEN_PROVIDER" };
  }
  // Whoever names one vendor's model does not mean the source to go to the other.
  const isForeign = { claude: /^(gpt|o\d)/.test(model), openai: model.startsWith("claude") };
  for (const provider of ["claude", "openai"] as const) {
    const [variable] = Object.keys(variablesSet(keyVariables[provider]));
    if (variable && !isForeign[provider]) return { source: { provider }, variable };
  }
  return undefined;
}

function mistakeIn(sources: readonly Source[], options: Options): string | undefined {
  const providers = sources.flatMap((source) => ("provider" in source ? [source.provider] : []));
  const isModel = (source: Source): boolean => "provider" in source && source.provider in keyVariables;
  const takesModel = (source: Source): boolean => "agent" in source || isModel(source);
  const hasProgram = providers.includes("command") || providers.length < sources.length;
  const { model, baseUrl, apiKeyEnv, passEnv, passPath, price, contextTokens, replyTokens } = options;
  const idle = ", and would have no effect here.";
  if (providers.includes("deterministic") && sources.length > 1)
    return "Name one source of patches: --proposals cannot race with another.";
  if (sources.some((source) => source.model && !takesModel(source)))
    return "Only claude, openai and the agents take a model after their name.";
  if (model && sources.filter((source) => takesModel(source) && !source.model).length !== 1)
    return "--model goes with one --provider claude, --provider openai or --agent. In a race, write NAME:MODEL.";
  if (apiKeyEnv && !baseUrl) return `--api-key-env goes with --base-url${idle}`;
  if (passEnv.length + passPath.length > 0 && !hasProgram)
    return `--pass-env and --pass-path go with --model-cmd or --agent${idle}`;
  if ((options.maxTokens || options.maxCost) && hasProgram)
    return "--max-tokens and --max-cost cannot bind a command or an agent, whose requests patchwarden does not see. Use --budget-units and --proposer-timeout.";
  if ((price.length > 0 || contextTokens || replyTokens) && !sources.some(isModel))
    return `--price, --context-tokens and --reply-tokens go with --provider claude or openai${idle}`;
  return undefined;
}
