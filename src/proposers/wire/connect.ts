import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Price } from "../../search/price.ts";
import type { Purse } from "../../search/purse.ts";
import { SetupError } from "../../support/errors.ts";
import { shorten } from "../../support/text.ts";
import { redact } from "../redact.ts";
import { type Failure, failureOf } from "./failure.ts";
import type { Answer, Call, Model, Question, Reply } from "./model.ts";
import type { Reading, Wire } from "./wire.ts";

export interface Terms {
  readonly purse: Purse;
  readonly price: Price | undefined;
  readonly replyTokens: number;
  readonly timeoutSeconds: number;
}

const mostRetries = 2;
const longestWaitMs = 60_000;
/** For what a provider wraps round a request: roles, and its own words on the schema. */
const framingTokens = 1000;

/** A model over any wire. It pays for each request before making it, and tries again where that can help. */
export function connect(wire: Wire, terms: Terms): Model {
  // A rate limit holds for the account, so every request waits.
  let notBefore = 0;
  return {
    async ask(question, call) {
      for (let retries = 0; ; retries += 1) {
        while (Date.now() < notBefore) await sleep(notBefore - Date.now(), undefined, { signal: call.signal });
        const { reply, setback } = await askOnce(wire, terms, question, call);
        if (!setback) return reply;
        const waitMs = Math.min(setback.retryAfterMs ?? 1000 * 2 ** retries, longestWaitMs);
        notBefore = Math.max(notBefore, Date.now() + waitMs);
        if (retries === mostRetries) return reply;
      }
    },
  };
}

async function askOnce(
  wire: Wire,
  { purse, price, replyTokens, timeoutSeconds }: Terms,
  question: Question,
  { signal, onRequest }: Call,
): Promise<{ reply: Reply; setback?: Failure }> {
  const hold = await purse.reserve({ inputTokens: mostTokensIn(question), replyTokens, price }, signal);
  if ("shortfall" in hold) return { reply: { ending: "unaffordable", problem: hold.shortfall, requestId: null } };
  const { provider, model, secrets } = wire;
  // The SDKs' own timeouts end with the headers, and a body may stall after them.
  const overdue = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  const sent = await Promise.resolve()
    .then(() => wire.send(question, hold.replyTokens, AbortSignal.any([signal, overdue])))
    .catch((error: unknown) => ({ failure: failureOf(error) }));

  if (!("failure" in sent)) {
    const { answer, outcome, usage } = wire.read(sent.data) ?? unreadable(wire);
    const paid = { requestId: sent.request_id ?? null, usage, cost: hold.settle(usage ?? "unknown") };
    onRequest({ ...paid, provider, model, outcome });
    return { reply: { ...paid, ...withoutSecrets(answer, wire) } };
  }

  const { failure } = sent;
  const { status, requestId } = failure;
  hold.settle(failure.mayBeBilled ? "unknown" : "nothing");
  onRequest({ requestId, provider, model, outcome: status ? `http_${status}` : "no_answer" });
  signal.throwIfAborted();
  const server = new URL(wire.url).host;
  const said = overdue.aborted
    ? `no answer within ${timeoutSeconds} s (--proposer-timeout)`
    : shorten(redact(failure.message, secrets), 500).replace(/\.$/, "");
  if (failure.isHopeless)
    throw new SetupError("provider_unavailable", `${server} refused the request: ${said}. ${adviceOn(status, wire)}`);
  const reply: Reply = { ending: "failed", problem: `The request to ${server} failed: ${said}`, requestId };
  return { reply, setback: overdue.aborted ? undefined : failure };
}

/** Only the provider can count them, but no token is shorter than a byte. */
function mostTokensIn({ instructions, shared, own, schema }: Question): number {
  return Buffer.byteLength(instructions + shared + own + JSON.stringify(z.toJSONSchema(schema))) + framingTokens;
}

function unreadable({ protocol }: Wire): Reading {
  const problem = `The server's answer is not a ${protocol} reply`;
  return { answer: { ending: "failed", problem }, outcome: "malformed", usage: undefined };
}

function withoutSecrets(answer: Answer, { secrets }: Wire): Answer {
  return answer.ending === "complete"
    ? { ...answer, text: redact(answer.text, secrets) }
    : { ...answer, problem: shorten(redact(answer.problem, secrets), 500) };
}

function adviceOn(status: number | undefined, { keyHint }: Wire): string {
  if (status === 401 || status === 403) return `Check ${keyHint}.`;
  if (status === 402 || status === 429) return "Check the account's credit.";
  return status === 404 ? "Check --model and the server's URL." : "Check --model, --context-tokens and --reply-tokens.";
}
