import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { performerWithin } from "../../jobs/perform.ts";
import { parseOptions } from "../../operations/operation.ts";
import { flagsBesides, type Grant, grantOf } from "../../operations/services/grant.ts";
import { services } from "../../operations/services/index.ts";
import { sha256 } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import { toJson } from "../../support/json.ts";
import { shorten } from "../../support/text.ts";
import type { Step } from "../action/step.ts";
import { type PayloadLimits, payloadLimits } from "./options.ts";
import { checkLimits, decodePayload, type Request, rulesOf } from "./payload.ts";
import { carriedNames, nonceSchema, type Reply, replyArtifact, replyFile } from "./reply.ts";

const eventSchema = z.object({ inputs: z.object({ nonce: nonceSchema, payload: z.string() }) });

/** The workflow's side. It trusts nothing of the dispatch: its own flags say what may run. */
export async function answerDispatch(step: Step, flags: Record<string, unknown>, signal: AbortSignal): Promise<void> {
  const limits = parseOptions(payloadLimits, flags);
  const listed = grantOf(flagsBesides(payloadLimits, flags), true, { opensFolders: false });
  const grant = { ...listed, allowed: listed.allowed.map((entry) => step.withToken(entry)) };
  const { nonce, payload } = step.event(eventSchema).inputs;
  const { request, sha256: payload_sha256 } = decodePayload(payload);
  const folder = step.folder();
  let outcome: Reply["outcome"];
  try {
    admit(request, grant, limits);
    outcome = await carryOut(request, grant, folder, step, signal);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    // A refusal is an answer too, and the server has no other way to learn of it.
    outcome = { error: { code: error.code, message: shorten(error.message, 4000) } };
    step.annotate({ level: "warning", title: `patchwarden: ${error.code}`, message: error.message });
  }
  const reply: Reply = { schema_version: "patchwarden-dispatch-result/v1", nonce, payload_sha256, outcome };
  writeFileSync(join(folder, replyFile), toJson(reply));
  step.upload(folder, replyArtifact);
}

function admit(request: Request, grant: Grant, limits: PayloadLimits): void {
  checkLimits(request, limits);
  if (request.rules !== rulesOf(grant, limits))
    throw new SetupError(
      "not_allowed",
      "The workflow and the server differ in their allow-lists, limits or flags for judging. The operator has to give both the same.",
    );
}

async function carryOut(
  request: Request,
  grant: Grant,
  folder: string,
  step: Step,
  signal: AbortSignal,
): Promise<Reply["outcome"]> {
  const { perform, close } = performerWithin(grant, { storesRuns: true });
  const { result, artifacts = [] } = await perform(request, signal, ({ message }) => step.log(message)).finally(close);
  const carried = artifacts.filter(({ name }) => carriedNames.some((one) => one === name));
  for (const { name, content } of carried) writeFileSync(join(folder, name), content);
  return {
    result: Reflect.get(result, services[request.kind].field),
    files: Object.fromEntries(carried.map(({ name, content }) => [name, sha256(content)])),
  };
}
