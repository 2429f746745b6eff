import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { slug } from "github-slugger";
import { expect, it } from "vitest";
import { defineProgram } from "../../src/cli/program.ts";
import { repair } from "../../src/index.ts";
import { reasonCodes, statusOf, verdictOfCode } from "../../src/referee/reasons.ts";
import { nodesOf, pages, textOf } from "./pages.ts";

it("lists every reason code with its verdict and status", () => {
  const rows = [...readFileSync("docs/verdicts.md", "utf8").matchAll(/^\| `(\w+)` \| `(\w+)` \| `(\w+)` \|/gm)];
  const expected = reasonCodes.map((code) => [code, verdictOfCode(code), statusOf([{ code }])]);
  expect(rows.map((row) => row.slice(1))).toEqual(expected);
});

it("explains every flag of every command", () => {
  const manual = pages.filter((page) => page.startsWith("docs/"));
  const named = new Set(manual.flatMap((page) => readFileSync(page, "utf8").match(/--[a-z-]+/g) ?? []));
  const flagsOf = ({ options, commands }) => [...options.map(({ long }) => long), ...commands.flatMap(flagsOf)];
  expect(flagsOf(defineProgram(undefined)).filter((flag) => !named.has(flag))).toEqual([]);
});

it("gives the default of each limit that a flag changes", () => {
  const table = readFileSync("docs/limits.md", "utf8");
  const shown = (name, value) => {
    if (!name.endsWith("Bytes")) return `${value}${name.endsWith("Timeout") ? " s" : ""}`;
    return value >= 2 ** 30 ? `${value / 2 ** 30} GiB` : `${value / 2 ** 20} MiB`;
  };
  const stated = Object.entries(repair.input.parse({}))
    .filter(([, value]) => typeof value === "number")
    .map(([name, value]) => `| ${shown(name, value)} (\`--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}\``);
  expect(stated.length).toBeGreaterThan(5);
  expect(stated.filter((start) => !table.includes(start))).toEqual([]);
});

it("links to every page from the README", () => {
  const linked = nodesOf("README.md", "link").map(({ url }) => url);
  expect(pages.filter((page) => page.startsWith("docs/") && !linked.includes(page))).toEqual([]);
});

it.each(pages)("%s links only to files and headings that exist", (page) => {
  const isBroken = (url) => {
    const [path, anchor] = url.split("#");
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(target)) return true;
    return anchor !== undefined && !nodesOf(target, "heading").some((heading) => slug(textOf(heading)) === anchor);
  };
  const urls = nodesOf(page, "link", "image").map(({ url }) => url);
  expect(urls.filter((url) => !/^\w+:/.test(url)).filter(isBroken)).toEqual([]);
});
