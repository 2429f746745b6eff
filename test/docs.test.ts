import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { reasonCodes, statusOf, verdictOfCode } from "../src/referee/reasons.ts";

it("lists every reason code with its verdict and status", () => {
  const rows = [...readFileSync("docs/verdicts.md", "utf8").matchAll(/^\| `(\w+)` \| `(\w+)` \| `(\w+)` \|/gm)];
  const expected = reasonCodes.map((code) => [code, verdictOfCode(code), statusOf([{ code }])]);
  expect(rows.map((row) => row.slice(1))).toEqual(expected);
});

it.each(["README.md", ...readdirSync("docs").map((name) => join("docs", name))])("%s has no broken link", (page) => {
  const links = [...readFileSync(page, "utf8").matchAll(/\]\(([\w./-]+)(#[\w-]+)?\)/g)].map(([, path]) =>
    join(dirname(page), path),
  );
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
});
