import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import { parse } from "shell-quote";
import { describe, expect, it, onTestFinished } from "vitest";
import { create } from "xmlbuilder2";
import { freePort } from "../../scripts/daemons.ts";
import { playFirstRun, shellIn } from "../../scripts/first-run.ts";
import { commands, firstSteps } from "../../src/cli/catalogue.ts";
import { defineProgram } from "../../src/cli/program.ts";
import { check, doctor, init, inspect, repair } from "../../src/index.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, repositoryWith } from "../support/project.ts";
import { blocksIn, blockWith, nodesOf, pages } from "./pages.ts";

const specs = commands.flatMap((spec) => [spec, ...(spec.subcommands ?? [])]);
const inHelp = [...firstSteps, ...specs.flatMap(({ examples }) => examples)].map((line) => `patchwarden ${line}`);
const inBlocks = blocksIn("sh").flatMap(({ code }) => code.replaceAll("\\\n", " ").match(/^patchwarden .*/gm) ?? []);
const inText = pages.flatMap((page) => nodesOf(page, "inlineCode").map(({ value }) => value));

/** What the command line would hand to its command, which is not run. */
async function parsed(line) {
  const words = parse(line.replace(/\$\(.*?\)/g, "value")).filter((word) => typeof word === "string");
  let call = { name: "help", flags: {} };
  const program = defineProgram(async ({ name }, _, flags) => {
    call = { name, flags };
  });
  for (const command of [program, ...program.commands]) command.configureOutput({ writeOut() {}, writeErr() {} });
  await program.parseAsync(words.slice(1), { from: "user" }).catch((error) => {
    if (error.exitCode !== 0) throw error;
  });
  return call;
}

describe("each command", () => {
  const schemas = { check: check.input, doctor: doctor.input, init: init.input, inspect: inspect.input };
  Object.assign(schemas, { verify: check.input, repair: repair.input });

  it.each([...new Set([...inHelp, ...inBlocks])])("%s is accepted", async (line) => {
    const { name, flags } = await parsed(line);
    const own = Object.entries(flags).filter(([flag]) => flag in (schemas[name]?.shape ?? {}));
    expect(schemas[name]?.safeParse(Object.fromEntries(own)).error).toBeUndefined();
  });

  it.each([...new Set(inText.filter((text) => /^patchwarden [a-z]/.test(text)))])("%s exists", async (line) => {
    // A sentence may leave out an argument.
    const fault = await parsed(line).then(
      () => "none",
      ({ code }) => code,
    );
    expect(fault).toMatch(/^none$|missingArgument|MissingArgument|commander\.help/);
  });

  it("has examples in its --help", () => {
    expect(specs.filter(({ examples }) => examples.length === 0).map(({ name }) => name)).toEqual(["github-action"]);
  });
});

describe.skipIf(lacks("sandbox"))("typed into a shell", () => {
  const sh = (script, options) => promisify(execFile)("sh", ["-ec", script], options);

  it("the README's first run prints what its picture shows, which `npm run picture` draws", async () => {
    const timeless = (text) => text.replace(/\s+/g, "").replace(/\d{8}T\d{6}-\w{8}/g, "RUN");
    const rows = create(readFileSync("docs/first-run.svg", "utf8")).root().node.getElementsByTagName("text");
    const drawn = Array.from(rows, ({ textContent }) => textContent).join("");
    const printed = stripVTControlCharacters(await playFirstRun(folderWith()));
    expect(printed).toMatch(/REJECTED.*VERIFIED/s);
    expect(timeless(printed)).toBe(timeless(drawn));
  });

  it("agents.md sets up an agent", async () => {
    const cwd = repositoryWith({ "a.txt": "" });
    await sh(blockWith("docs/agents.md", "patchwarden init"), { cwd, env: shellIn(folderWith()) });
    expect(readFileSync(join(cwd, ".mcp.json"), "utf8")).toContain("patchwarden");
  });

  it("service.md starts a server, and gets a verdict from it", async () => {
    const [home, port] = [folderWith(), await freePort()];
    const options = { cwd: home, env: { ...shellIn(home), HOME: home } };
    const [serve, ...request] = blockWith("docs/service.md", "curl").replace("8080", port).split("\n");
    const server = spawn("sh", ["-c", `exec ${serve} --port ${port}`], options);
    const closed = once(server, "close");
    onTestFinished(() => server.kill() && closed);
    await once(server.stdout, "data");
    const { job } = JSON.parse((await sh(request.join("\n").replace("wait=20", "wait=50"), options)).stdout);
    expect(job).toMatchObject({ status: "completed", verdict: expect.stringMatching(/^(verified|unproven)$/) });
  });
});
