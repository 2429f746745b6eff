import { z } from "zod";
import { type JobOptions, quotaOf } from "../jobs/options.ts";
import type { Quota } from "../jobs/store.ts";
import { SetupError } from "../support/errors.ts";
import { readUserJson } from "../support/user-file.ts";
import { bearsToken, loadToken, tokenForm } from "./token.ts";

const tenantsSchema = z.record(
  z.string().regex(/^[\w.-]{1,64}$/, "a name has up to 64 letters, digits, dots and hyphens"),
  z.strictObject({
    token: z.string().regex(tokenForm, "give 16 or more ASCII characters with no space"),
    rate_limit: z.int().min(1).optional(),
    max_queued: z.int().min(1).optional(),
    sees_sealed_tests: z.boolean().optional(),
  }),
);

export interface Tenant {
  readonly name: string;
  readonly token: string;
  readonly quota: Quota;
  readonly seesSealedTests: boolean;
}

export interface Tenants {
  /** Where the operator finds the tokens. */
  readonly source: string;
  named(name: string): Tenant | undefined;
  bearing(authorization: string | undefined): Tenant | undefined;
}

export function loadTenants(options: JobOptions & { tenants?: string; tokenFile?: string }): Tenants {
  const { source, listed } = options.tenants
    ? readTenants(options.tenants, options.tokenFile)
    : onlyTenant(options.tokenFile);
  const all = Object.entries(listed).map(([name, { token, ...own }]): Tenant => {
    const quota = quotaOf({
      maxQueued: own.max_queued ?? options.maxQueued,
      rateLimit: own.rate_limit ?? options.rateLimit,
    });
    return { name, token, quota, seesSealedTests: own.sees_sealed_tests === true };
  });
  return {
    source,
    named: (name) => all.find((tenant) => tenant.name === name),
    bearing: (authorization) => all.find(({ token }) => bearsToken(authorization, token)),
  };
}

interface Listing {
  readonly source: string;
  readonly listed: z.output<typeof tenantsSchema>;
}

function onlyTenant(tokenFile: string | undefined): Listing {
  const { token, source } = loadToken(tokenFile);
  return { source, listed: { default: { token } } };
}

function readTenants(source: string, tokenFile: string | undefined): Listing {
  const refuse = (why: string): SetupError => new SetupError("usage_error", `Cannot use --tenants ${source}: ${why}.`);
  if (tokenFile) throw refuse("it holds the tokens, so drop --token-file");
  const listed = readUserJson(source, "the tenants", tenantsSchema);
  const tokens = Object.values(listed).map(({ token }) => token);
  if (tokens.length === 0) throw refuse('it names nobody. Write {"NAME": {"token": "TOKEN"}}');
  if (new Set(tokens).size < tokens.length) throw refuse("two tenants have one token. Give each its own");
  return { source, listed };
}
