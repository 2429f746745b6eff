import OpenAI from "openai";
import { zodTextFormat } from "openai/helpers/zod";
import { z } from "zod";
import { sha256 } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import { variablesSet } from "../redact.ts";
import { keyVariables } from "../sources.ts";
import type { Answer } from "./model.ts";
import { clientSettings } from "./transport.ts";
import { complete, hostedTokens, type Reading, refused, truncated, unusable, type WireFactory } from "./wire.ts";

const partSchema = z.object({ type: z.string(), text: z.string().optional(), refusal: z.string().optional() });
const responseSchema = z.object({
  status: z.string(),
  error: z.object({ message: z.string() }).nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(z.object({ type: z.string(), phase: z.string().nullish(), content: z.array(partSchema).nullish() })),
  usage: z
    .object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      input_tokens_details: z
        .object({ cached_tokens: z.number().nullish(), cache_write_tokens: z.number().nullish() })
        .nullish(),
    })
    .nullish(),
});

/** OpenAI's Responses API. */
export const responsesWire: WireFactory = ({ model = "gpt-5.6-sol", proposerTimeout }) => {
  const secrets = variablesSet(keyVariables.openai);
  if (!secrets.OPENAI_API_KEY) {
    throw new SetupError(
      "provider_unavailable",
      "--provider openai needs a key. Set OPENAI_API_KEY, or name a server of your own with --base-url.",
    );
  }
  const client = new OpenAI({ ...clientSettings(proposerTimeout), adminAPIKey: null });
  return {
    provider: "openai",
    protocol: "Responses API",
    model,
    url: client.baseURL,
    secrets,
    keyHint: "OPENAI_API_KEY",
    defaultTokens: hostedTokens,
    read,
    send({ instructions, shared, own, schema }, replyTokens, signal) {
      const request: OpenAI.Responses.ResponseCreateParamsNonStreaming = {
        model,
        instructions,
        input: [shared, own].map((content) => ({ role: "user", content })),
        text: { format: zodTextFormat(schema, "reply") },
        max_output_tokens: replyTokens,
        prompt_cache_key: sha256(shared).slice(0, 32),
        store: false,
      };
      return client.responses.create(request, { signal }).withResponse();
    },
  };
};

function read(body: unknown): Reading | undefined {
  const { data } = responseSchema.safeParse(body);
  if (!data) return undefined;
  const answer = answerIn(data);
  const usage = data.usage && {
    input_tokens: data.usage.input_tokens,
    output_tokens: data.usage.output_tokens,
    cache_read_tokens: data.usage.input_tokens_details?.cached_tokens ?? 0,
    cache_write_tokens: data.usage.input_tokens_details?.cache_write_tokens ?? 0,
  };
  const outcome = data.incomplete_details?.reason ?? (answer.ending === "refused" ? "refusal" : data.status);
  return { answer, outcome, usage: usage ?? undefined };
}

function answerIn({ status, error, incomplete_details, output }: z.output<typeof responseSchema>): Answer {
  const messages = output.filter(({ type, phase }) => type === "message" && phase !== "commentary");
  const parts = messages.flatMap(({ content }) => content ?? []);
  const refusal = parts.find(({ type }) => type === "refusal");
  const cutBy = incomplete_details?.reason;
  if (refusal || cutBy === "content_filter") return refused(refusal?.refusal ?? cutBy);
  if (status === "incomplete") return truncated(cutBy ?? status);
  if (status !== "completed") return unusable(error?.message ?? status);
  return complete(parts.map(({ text }) => text ?? "").join(""));
}
