import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { server } from "../../scripts/daemons.ts";
import { folderWith } from "../support/project.ts";

export const tokens = { ann: "the-token-of-the-first-tenant", bob: "the-token-of-the-second-tenant" };

export const snippet = {
  original_code: "print(int(input()) * tow)\n",
  candidate_code: "print(int(input()) * 2)\n",
  test_cases: [{ stdin: "4", expected_stdout: "8" }],
};

/** `ask` answers with the JSON, and beside it the status and the headers. */
export function clientOf(url, token) {
  const ask = async (method, path, body, headers = {}) => {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { Authorization: `Bearer ${token}` }), ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    return { ...(await response.json()), status: response.status, headers: response.headers };
  };
  return {
    get: (path, headers) => ask("GET", path, undefined, headers),
    post: (...request) => ask("POST", ...request),
  };
}

export async function serving(flags = [], { ann = {}, bob = {}, env = {} } = {}) {
  const file = join(folderWith(), "tenants.json");
  writeFileSync(file, JSON.stringify({ ann: { token: tokens.ann, ...ann }, bob: { token: tokens.bob, ...bob } }));
  const { url, daemon } = await server(["--tenants", file, ...flags], env);
  onTestFinished(() => daemon.stop());
  return { url, daemon, ann: clientOf(url, tokens.ann), bob: clientOf(url, tokens.bob), nobody: clientOf(url) };
}

export function archiveOf(folder, ...names) {
  return execFileSync("tar", ["-czf", "-", "-C", folder, ...(names.length > 0 ? names : ["."])]);
}
