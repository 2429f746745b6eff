import type { Grant } from "../../operations/services/grant.ts";
import type { ServiceName } from "../../operations/services/index.ts";
import { SetupError } from "../../support/errors.ts";
import type { PayloadLimits } from "./options.ts";
import { checkLimits, encodePayload, type Payload, rulesOf, sentKinds } from "./payload.ts";

/** A kind that is added later is refused until it is listed here. */
const localKinds: readonly string[] = ["rescue_python_snippet", "inspect_github_project"] satisfies ServiceName[];

/** What to send for a job, or `undefined` for one that stays here. It throws for one that can go nowhere. */
export function payloadFor(
  { kind, input }: { kind: string; input: unknown },
  grant: Grant,
  limits: PayloadLimits,
): Payload | undefined {
  if (localKinds.includes(kind)) return undefined;
  const sent = sentKinds.find((one) => one === kind);
  if (!sent)
    throw new SetupError(
      "not_allowed",
      `This server runs no project's code itself, and cannot send ${kind} to GitHub Actions. Prepare a repair, then verify your changes.`,
    );
  const payload = encodePayload({ kind: sent, rules: rulesOf(grant, limits), input });
  checkLimits(payload.request, limits);
  return payload;
}
