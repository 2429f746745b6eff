import { z } from "zod";
import type { Files } from "../../patch/change.ts";
import { failedProposal, type Proposal, type Usage } from "../proposer.ts";
import { proposalFromJson } from "../whole-files.ts";

/** The SDK checks nothing, and a gateway may answer 200 with a page of its own. */
const messageSchema = z.object({
  stop_reason: z.string().nullish(),
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  usage: z.object({
    input_tokens: z.number(),
    output_tokens: z.number(),
    cache_creation_input_tokens: z.number().nullish(),
    cache_read_input_tokens: z.number().nullish(),
  }),
});

export function readReply(body: unknown, base: Files): { outcome: string; usage?: Usage; proposal: Proposal } {
  const fail = (what: string): Proposal =>
    failedProposal({ code: "provider_error", message: `${what}; nothing was applied.` });
  const { data } = messageSchema.safeParse(body);
  if (!data) return { outcome: "malformed", proposal: fail("The server's answer is not a Messages API reply") };

  const {
    input_tokens,
    output_tokens,
    cache_creation_input_tokens: written,
    cache_read_input_tokens: read,
  } = data.usage;
  const usage = { input_tokens: input_tokens + (written ?? 0) + (read ?? 0), output_tokens };
  const outcome = data.stop_reason ?? "unknown";
  if (outcome === "refusal") return { outcome, usage, proposal: { ...fail("The model refused"), isRefusal: true } };
  if (outcome !== "end_turn")
    return { outcome, usage, proposal: fail(`The model's reply was truncated or unusable (${outcome})`) };
  const text = data.content.map((block) => (block.type === "text" ? block.text : "")).join("");
  return { outcome, usage, proposal: proposalFromJson(Buffer.from(text), base, "The model's reply") };
}
