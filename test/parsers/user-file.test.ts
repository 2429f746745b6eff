import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { expect, it } from "vitest";
import { z } from "zod";
import { problemsWith } from "../../src/evidence/attestation.ts";
import { readPublicKey } from "../../src/evidence/keys.ts";
import { parseUserJson } from "../../src/support/user-file.ts";
import { folderWith } from "../support/project.ts";

const value = { paths: ["a // b", "caf\u00e9"], most: 2 };
const text = `${JSON.stringify(value, undefined, 2)}\n`;
const ascii = text.replace("é", "\\u00e9");
const byPowerShell = (lines) => Buffer.from(`\ufeff${lines.replaceAll("\n", "\r\n")}`, "utf16le");
const parse = (saved) => parseUserJson(Buffer.from(saved), z.unknown());

it.each([
  ["a BOM and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["CR and a comment", `// Ours.\n${text}`.replaceAll("\n", "\r")],
  ["no last newline", text.trimEnd()],
  ["comments and trailing commas", text.replace('é"', 'é", /* and */').replace("2\n", "2, // no more\n")],
  ["PowerShell's UTF-16", byPowerShell(ascii)],
  ["big-endian UTF-16", byPowerShell(ascii).swap16()],
])("reads JSON saved with %s", (_, saved) => expect(parse(saved)).toEqual({ value }));

it.each([
  ["accents in UTF-16", byPowerShell(text.replace("é", "├⌐")), /^line 4 .*PowerShell.*save it as UTF-8/],
  ["UTF-16 with no BOM", Buffer.from(ascii, "utf16le"), /^line 1 .*UTF-16/],
  ["Windows-1252", Buffer.from(text, "latin1"), /^line 4 .*Windows-1252/],
  ["nothing", "\ufeff\r\n", /^it is empty/],
  ["smart quotes", text.replace('"most"', "“most”"), /^line 6 .*“ for a quote/],
  ["a smart closing quote", text.replace('most"', "most”"), /^line 6 .*not closed by a plain "/],
  ["single quotes", text.replaceAll('"', "'"), /^line 2 .*' for a quote/],
  ["a no-break space", text.replace(": 2", ":\u00a02"), /^line 6 .*U\+00A0/],
  ["a Windows path", text.replace("a // b", "src\\lib"), /^line 3 .*backslash/],
  ["a missing comma", text.replace("],", "]"), /^line 6 .*comma expected/],
  ["its end cut off", text.slice(0, -3), /ends too soon/],
  ["a repeated key", '[{"a": 1}, {"a": 1, "b": {"a": 1},\n"\\u0061": 2}]', /^line 2 repeats the key "a"/],
  ["a key that would set a prototype", '{"__proto__": {}}', /"__proto__"/],
  ["deep nesting", "[".repeat(1_000_000), /nested over 500 deep/],
])("names the cause for JSON with %s", (_, saved, cause) => expect(parse(saved).problem).toMatch(cause));

const { publicKey } = generateKeyPairSync("ed25519");

it("reads a public key however it was passed on", () => {
  const pem = publicKey.export({ type: "spki", format: "pem" });
  for (const key of [byPowerShell(pem), pem.replaceAll("\n", "\r"), pem.replace(/^/gm, "    ").trimEnd()])
    expect(readPublicKey(join(folderWith({ key }), "key")).equals(publicKey)).toBe(true);
});

it("says so when a run's folder has had its line ends converted", () => {
  expect(problemsWith(folderWith({ "attestation.json": "{\r\n}\r\n" }), publicKey).join()).toContain("autocrlf");
});
