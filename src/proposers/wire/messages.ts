import Anthropic from "@anthropic-ai/sdk";
import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod";
import { z } from "zod";
import { SetupError } from "../../support/errors.ts";
import { variablesSet } from "../redact.ts";
import { keyVariables } from "../sources.ts";
import type { Answer } from "./model.ts";
import { clientSettings } from "./transport.ts";
import { complete, hostedTokens, type Reading, refused, truncated, unusable, type WireFactory } from "./wire.ts";

const messageSchema = z.object({
  stop_reason: z.string().nullish(),
  stop_details: z.object({ category: z.string().nullish() }).nullish(),
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  usage: z.object({
    input_tokens: z.number(),
    output_tokens: z.number(),
    cache_creation_input_tokens: z.number().nullish(),
    cache_read_input_tokens: z.number().nullish(),
  }),
});

/** Anthropic's Messages API. */
export const messagesWire: WireFactory = ({ model = "claude-opus-5-6", proposerTimeout }) => {
  const secrets = variablesSet(keyVariables.claude);
  if (Object.keys(secrets).length === 0)
    throw new SetupError("provider_unavailable", "--provider claude needs a key. Set ANTHROPIC_API_KEY.");
  const client = new Anthropic(clientSettings(proposerTimeout));
  return {
    provider: "claude",
    protocol: "Messages API",
    model,
    url: client.baseURL,
    secrets,
    keyHint: "ANTHROPIC_API_KEY",
    defaultTokens: hostedTokens,
    read,
    send({ instructions, shared, own, schema: form }, replyTokens, signal) {
      const { type, schema } = zodOutputFormat(form);
      const content: Anthropic.TextBlockParam[] = [
        { type: "text", text: shared, cache_control: { type: "ephemeral" } },
        { type: "text", text: own },
      ];
      const request: Anthropic.MessageCreateParamsNonStreaming = {
        model,
        max_tokens: replyTokens,
        system: instructions,
        messages: [{ role: "user", content }],
        output_config: { format: { type, schema } },
      };
      return client.messages.create(request, { signal }).withResponse();
    },
  };
};

function read(body: unknown): Reading | undefined {
  const { data } = messageSchema.safeParse(body);
  if (!data) return undefined;
  const cache_read_tokens = data.usage.cache_read_input_tokens ?? 0;
  const cache_write_tokens = data.usage.cache_creation_input_tokens ?? 0;
  const input_tokens = data.usage.input_tokens + cache_read_tokens + cache_write_tokens;
  const outcome = data.stop_reason ?? "unknown";
  return {
    outcome,
    answer: answerIn(data, outcome),
    usage: { input_tokens, output_tokens: data.usage.output_tokens, cache_read_tokens, cache_write_tokens },
  };
}

function answerIn({ content, stop_details }: z.output<typeof messageSchema>, outcome: string): Answer {
  if (outcome === "refusal") return refused(stop_details?.category);
  if (outcome === "max_tokens" || outcome === "model_context_window_exceeded") return truncated(outcome);
  if (outcome !== "end_turn") return unusable(outcome);
  return complete(content.map(({ type, text }) => (type === "text" ? text : "")).join(""));
}
