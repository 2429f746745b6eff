import OpenAI from "openai";
import { zodResponseFormat } from "openai/helpers/zod";
import { z } from "zod";
import { SetupError } from "../../support/errors.ts";
import { variablesSet } from "../redact.ts";
import type { Answer } from "./model.ts";
import { clientSettings, patientFetch } from "./transport.ts";
import { complete, type Reading, refused, type Sent, truncated, unusable, type WireFactory } from "./wire.ts";

const choiceSchema = z.object({
  finish_reason: z.string().nullish(),
  message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
});
const completionSchema = z.object({
  choices: z.array(choiceSchema),
  usage: z
    .object({
      prompt_tokens: z.number(),
      completion_tokens: z.number(),
      prompt_tokens_details: z.object({ cached_tokens: z.number().nullish() }).nullish(),
    })
    .nullish(),
});

/** Left to itself, Ollama samples at 1, where a small model writes nonsense. */
const temperatures = { first: 0.1, redraw: 0.6 };

/** Chat Completions, as llama.cpp, Ollama and vLLM serve it. A server with one model takes any name for it. */
export const chatWire: WireFactory = ({ model = "default", baseUrl, apiKeyEnv, proposerTimeout }) => {
  const secrets = variablesSet(apiKeyEnv ? [apiKeyEnv] : []);
  const [key] = Object.values(secrets);
  if (apiKeyEnv && !key)
    throw new SetupError("usage_error", `--api-key-env names ${apiKeyEnv}, which is not set. Export it first.`);
  // The SDK would add the key, organisation and custom headers from OPENAI_*, which are meant for another host.
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const client = new OpenAI({
    ...clientSettings(proposerTimeout),
    baseURL: baseUrl,
    apiKey: "never sent",
    fetch: (url, init) => patientFetch(url, { ...init, headers, redirect: "error" }),
  });
  let takesTemperature = true;
  return {
    provider: "openai",
    protocol: "Chat Completions",
    model,
    url: client.baseURL,
    secrets,
    keyHint: "--api-key-env",
    defaultTokens: { context: 6000, reply: 2000 },
    isLocal: true,
    read,
    async send({ instructions, shared, own, schema, isRedraw }, replyTokens, signal) {
      const request: OpenAI.ChatCompletionCreateParamsNonStreaming = {
        model,
        // Many chat templates refuse two user messages in a row.
        messages: [
          { role: "system", content: instructions },
          { role: "user", content: `${shared}\n\n${own}` },
        ],
        response_format: zodResponseFormat(schema, "reply"),
        // Ollama does not know its successor, `max_completion_tokens`.
        max_tokens: replyTokens,
      };
      const sendWith = (temperature?: number): Promise<Sent> =>
        client.chat.completions.create({ ...request, temperature }, { signal }).withResponse();
      if (!takesTemperature) return await sendWith();
      return await sendWith(isRedraw ? temperatures.redraw : temperatures.first).catch((error: unknown) => {
        // A gateway may lead to a reasoning model, which has none.
        if (!(error instanceof OpenAI.BadRequestError && /temperature/i.test(error.message))) throw error;
        takesTemperature = false;
        return sendWith();
      });
    },
  };
};

function read(body: unknown): Reading | undefined {
  const { data } = completionSchema.safeParse(body);
  if (!data) return undefined;
  const [choice] = data.choices;
  const usage = data.usage && {
    input_tokens: data.usage.prompt_tokens,
    output_tokens: data.usage.completion_tokens,
    cache_read_tokens: data.usage.prompt_tokens_details?.cached_tokens ?? 0,
  };
  return {
    answer: choice ? answerIn(choice) : complete(""),
    outcome: choice?.message.refusal ? "refusal" : (choice?.finish_reason ?? "unknown"),
    usage: usage ?? undefined,
  };
}

function answerIn({ finish_reason, message }: z.output<typeof choiceSchema>): Answer {
  if (message.refusal || finish_reason === "content_filter") return refused(message.refusal ?? finish_reason);
  if (finish_reason === "length") return truncated(finish_reason);
  return finish_reason === "stop" ? complete(message.content ?? "") : unusable(finish_reason ?? "it has no end");
}
