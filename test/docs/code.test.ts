import { execFile } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineProgram } from "../../src/cli/program.ts";
import { loadTenants } from "../../src/http/tenants.ts";
import { caseSchema } from "../../src/operations/snippet/schemas.ts";
import { policySchema } from "../../src/policy/policy.ts";
import { proposalSchema } from "../../src/proposers/whole-files.ts";
import { settleBudget } from "../../src/search/budget.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, writeFiles } from "../support/project.ts";
import { blocksIn, blockWith } from "./pages.ts";

describe("each JSON example", () => {
  const saved = (code) => join(folderWith({ "example.json": code }), "example.json");
  const by = (schema) => (code) => schema.parse(JSON.parse(code));
  const startsServer = (code) =>
    defineProgram(async () => {}).parseAsync(JSON.parse(code).mcpServers.patchwarden.args, { from: "user" });
  /** The first whose words are in the example's page or text reads it. */
  const readers = [
    ["mcpServers", startsServer],
    ["architecture-selection", (code) => settleBudget({ architectureSelection: saved(code) }, 1)],
    ["docs/policy.md", by(policySchema)],
    ["docs/proposers.md", by(proposalSchema)],
    ["docs/snippets.md", by(z.array(caseSchema))],
    ["docs/service.md", (code) => loadTenants({ tenants: saved(code) })],
  ];

  it.each(blocksIn("json"))("$place is read as what it is said to be", async ({ page, code }) => {
    const [, read] = readers.find(([words]) => page === words || code.includes(words)) ?? [];
    expect(await read(code)).toBeTruthy();
  });
});

describe("each TypeScript example", () => {
  it("passes the type checker", async () => {
    const cwd = folderWith();
    for (const name of ["src", "package.json", "tsconfig.json"]) cpSync(name, join(cwd, name), { recursive: true });
    symlinkSync(resolve("node_modules"), join(cwd, "node_modules"));
    // One that belongs in the source names its file in its first line.
    const pathOf = ({ code, place }) => /^\/\/ (src\/\S+)/.exec(code)?.[1] ?? `src/${place.replace(/\W/g, "-")}.ts`;
    const files = blocksIn("ts").map((block) => [pathOf(block), `${block.code}\nexport {};`]);
    writeFiles(cwd, Object.fromEntries(files));
    const flags = ["--noEmit", "--noUnusedLocals", "false"];
    const checked = await promisify(execFile)("node_modules/.bin/tsc", flags, { cwd }).catch((error) => error);
    expect(files.length).toBeGreaterThan(3);
    expect(checked).toEqual({ stdout: "", stderr: "" });
  });

  it.skipIf(lacks("sandbox")).each([
    ["docs/library.md", /^verified /],
    ["docs/snippets.md", /^(verified\n)+$/],
  ])("%s runs", async (page, output) => {
    const cwd = folderWith();
    cpSync("examples/calculator/project", join(cwd, "app"), { recursive: true });
    cpSync("examples/calculator/proposals/add.patch", join(cwd, "fix.patch"));
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(resolve("."), join(cwd, "node_modules/patchwarden"));
    writeFiles(cwd, { "main.mts": blockWith(page, 'from "patchwarden"') });
    expect((await promisify(execFile)(process.execPath, ["main.mts"], { cwd })).stdout).toMatch(output);
  });
});
