import { createHmac, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { JobError } from "../jobs/job-error.ts";
import { minuteMs } from "../jobs/store.ts";
import type { Tenant, Tenants } from "./tenants.ts";

/** Each read may unpack a whole bundle, and whoever has a link needs no token. */
const mostReadsPerMinute = 60;

const claimsSchema = z.tuple([z.string(), z.string(), z.number()]);

/** The right to read one run. */
interface Link {
  readonly tenant: Tenant;
  readonly runId: string;
  readonly expiresAt: number;
}

/** Signs links and checks them. A tenant's token is part of the key, so a new token ends its links. */
export class Links {
  readonly #secret: string;
  readonly #tenants: Tenants;
  /** Each replica counts for itself, since the work that is limited is its own. */
  #minute = { endsAt: 0, reads: new Map<string, number>() };

  constructor(secret: string, tenants: Tenants) {
    this.#secret = secret;
    this.#tenants = tenants;
  }

  sign({ tenant, runId, expiresAt }: Link): string {
    const claims = Buffer.from(JSON.stringify([tenant.name, runId, expiresAt])).toString("base64url");
    return `${claims}.${createHmac("sha256", `${this.#secret} ${tenant.token}`).update(claims).digest("base64url")}`;
  }

  open(token: string, now = Date.now()): Link {
    const [name = "", runId = "", expiresAt = 0] = claimsIn(token) ?? [];
    const tenant = this.#tenants.named(name);
    const [given, right] = [Buffer.from(token), Buffer.from(tenant ? this.sign({ tenant, runId, expiresAt }) : "")];
    if (!tenant || given.length !== right.length || !timingSafeEqual(given, right))
      throw new JobError("not_found", "That link is not one of this server's. Check that it was copied whole.");
    if (expiresAt <= now) throw new JobError("link_expired", "That link has expired. Ask its sender for a new one.");
    this.#count(token, now);
    return { tenant, runId, expiresAt };
  }

  #count(token: string, now: number): void {
    if (now >= this.#minute.endsAt) this.#minute = { endsAt: now + minuteMs, reads: new Map() };
    const { endsAt, reads } = this.#minute;
    const earlier = reads.get(token) ?? 0;
    reads.set(token, earlier + 1);
    if (earlier < mostReadsPerMinute) return;
    const seconds = Math.ceil((endsAt - now) / 1000);
    throw new JobError("rate_limited", `That link was read too often. Try again in ${seconds} s.`, seconds);
  }
}

function claimsIn(token: string): z.output<typeof claimsSchema> | undefined {
  try {
    return claimsSchema.parse(JSON.parse(Buffer.from(token.replace(/\..*/s, ""), "base64url").toString()));
  } catch {
    return undefined;
  }
}
