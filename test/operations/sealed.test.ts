import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { publicKeyPath, signingKey } from "../../src/evidence/keys.ts";
import { check, repair } from "../../src/index.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, git, readRunFile, repositoryWith, writeFiles } from "../support/project.ts";
import {
  adding,
  agent,
  agentLogs,
  calc,
  proposal,
  proposalsOf,
  publicTest,
  read,
  repairCalc,
  right,
  statusesOf,
  verifyCalc,
  writes,
} from "./calc.ts";

const secret = "ZEBRA_CROSSING";
const sealedScript = `. ./calc.sh\n[ "$(add 10 4)" = 14 ] || { echo ${secret}; exit 1; }\n`;
const overfit = adding("$1 + 3");
const bytecode = { "__pycache__/hidden.cpython-311.pyc": secret };
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [join(folder, path), text]));

/** Shell text that prints where the secret, or a history that may hold it, can be read. It holds no secret itself. */
const search = (...folders) =>
  `grep -Rls 'ZEBRA_[C]' ${folders.join(" ")} | sed 's/^/FOUND /'; find -L ${folders.join(" ")} -name HEAD 2>/dev/null | sed 's/^/FOUND /'; echo searched`;

/** What a proposer, and then its candidate's code in the public run, print when they search. */
async function searched(options, ...folders) {
  const script = `${search(...folders)}\ncat > calc.sh <<'END'\n${overfit}${search(...folders)}\nEND`;
  const result = await repairCalc({ ...options, modelCmd: agent(script), maxAttempts: 1 });
  expect(statusesOf(result)).toEqual(["hidden_test_failed"]);
  const [{ runs }] = readRunFile(result, "evidence.json").candidates;
  return [...agentLogs(result), runs.judged.commands[0].log];
}
const nothing = ["searched\n", "searched\n"];

describe.skipIf(lacks("sandbox"))("sealed tests", () => {
  it("would be found by the search if they were not sealed", async () => {
    const repo = folderWith({ ...calc, "notes.txt": secret });
    const sealed = join(folderWith({ "hidden.sh": sealedScript }), "hidden.sh");
    expect(await searched({ repo, sealed }, ".")).toEqual(Array(2).fill("FOUND ./notes.txt\nsearched\n"));
  });

  it("are not in the tree, its history, its bytecode or evidence kept there", async () => {
    const repo = repositoryWith({ ...calc, "hidden.sh": sealedScript, ...bytecode });
    const earlier = await verifyCalc(overfit, { repo, sealed: "hidden.sh" });
    expect(read(earlier.out, "evidence.json")).toContain(secret);
    cpSync(earlier.out, join(repo, "last-run"), { recursive: true });
    git(repo, "rm", "-rq", "--cached", "__pycache__");
    expect(await searched({ repo, sealed: "hidden.sh" }, repo, earlier.out)).toEqual(nothing);
  });

  it("are not seen beside a project that is a subfolder of its repository", async () => {
    const top = repositoryWith({
      ...under("project", calc),
      ...under("private", { "hidden.sh": sealedScript, ...bytecode }),
    });
    expect(await searched({ repo: join(top, "project"), sealed: join(top, "private/hidden.sh") }, top)).toEqual(
      nothing,
    );
  });

  it.each(["its path", "a symlink"])("are not seen below a folder that is passed by %s", async (how) => {
    const above = repositoryWith(under("private", { "hidden.sh": sealedScript, ...bytecode }));
    git(above, "clone", "-q", ".", "checkout");
    git(above, "clone", "-q", "--bare", ".", "mirror.git");
    const sealed = join(above, "private/hidden.sh");
    await verifyCalc(overfit, { sealed, out: join(above, "runs/1") });
    const { out } = await verifyCalc(overfit, { sealed });
    const passed = how === "its path" ? above : join(folderWith(), "link");
    if (passed !== above) symlinkSync(above, passed);
    const state = process.env.XDG_STATE_HOME;
    expect(out).toContain(state);
    expect(await searched({ sealed, passPath: [passed, state] }, passed, state)).toEqual(nothing);
  });

  it("cannot be passed to a proposer, and nor can the signing key", async () => {
    signingKey();
    const sealed = join(folderWith({ "hidden.sh": sealedScript }), "hidden.sh");
    for (const path of [sealed, join(publicKeyPath(), "..")]) {
      const result = await repairCalc({ sealed, passPath: [path], modelCmd: "true" });
      expect(result.reasons).toMatchObject([
        { code: "usage_error", message: expect.stringContaining("No proposer may read") },
      ]);
    }
  });

  it("tell the next round only that a candidate was not accepted", async () => {
    const sealed = join(folderWith({ "hidden.sh": sealedScript }), "hidden.sh");
    const script = `echo "$TTC_PROMPT"; if [ $1 = 0 ]; then ${writes(overfit)}; else ${writes(right)}; fi`;
    const result = await repairCalc({ sealed, modelCmd: agent(script) });
    expect(statusesOf(result)).toEqual(["hidden_test_failed", "passed"]);
    expect(agentLogs(result)[1]).toContain("Candidate 0 (calc.sh) was not accepted.");
    expect(agentLogs(result).join()).not.toMatch(/sealed|hidden|ZEBRA/i);
    expect(readRunFile(result, "evidence.json").sealed.candidates_tried).toBe(2);
  });

  it("fail a check without being named", async () => {
    const repo = folderWith({ ...calc, "calc.sh": overfit, "hidden.sh": sealedScript });
    const result = await check({ repo, publicTest, sealed: "hidden.sh" });
    expect(codesOf(result)).toEqual(["sealed_test_failed"]);
    expect(JSON.stringify(result)).not.toMatch(/hidden\.sh|ZEBRA/);
  });

  it("may alone show the defect, and only evidence.json then names them", async () => {
    const suite = (title, assertion) =>
      `const { add } = require("../add.js");\nrequire("node:test")("${title}", () => require("node:assert").equal(${assertion}));\n`;
    const source = (body) => ({ "add.js": `exports.add = (a, b) => ${body};\n` });
    const repo = folderWith({ ...source("a * b"), "test/add.test.js": suite("adds", "add(2, 2), 4") });
    const sealed = folderWith();
    writeFiles(sealed, { "test/zebra.test.js": suite(secret, "add(10, 4), 14") });
    const proposals = proposalsOf(proposal(source("a + a")), proposal(source("a + b")));
    const result = await repair({ repo, sealed, proposals, samples: 2 });
    expect(statusesOf(result)).toEqual(["hidden_test_failed", "passed"]);
    const others = ["audit.jsonl", "receipt.json", "report.md", "junit.xml", "findings.sarif"];
    for (const text of [JSON.stringify(result), ...others.map((name) => read(result.out, name))])
      expect(text).not.toMatch(/zebra/i);
    expect(read(result.out, "evidence.json")).toContain(secret);
  });
});
