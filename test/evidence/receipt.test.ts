import { createHash, generateKeyPairSync, webcrypto } from "node:crypto";
import {
  chmodSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { publicKeyPath, signingKey } from "../../src/evidence/keys.ts";
import { replayReceipt, showReceipt, verifyReceipt } from "../../src/index.ts";
import { once } from "../../src/support/collections.ts";
import { calc, proposal, proposalsOf, read, repairCalc, right, verifyCalc, wrong } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, git, readRunFile, repositoryWith, writeFiles } from "../support/project.ts";

const digestOf = (...path) =>
  createHash("sha256")
    .update(readFileSync(join(...path)))
    .digest("hex");
const filesIn = (dir) => readdirSync(dir, { recursive: true }).filter((name) => statSync(join(dir, name)).isFile());
const problemsIn = async (dir, key) => (await verifyReceipt({ dir, key })).problems;

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(lacks("sandbox"))("a receipt", () => {
  // A run's folder outlives its test.
  const signedRun = once(() => verifyCalc(right));
  const copyOfRun = async () => {
    const copy = folderWith();
    cpSync((await signedRun()).out, copy, { recursive: true });
    return copy;
  };

  it("says who ran what, on which base, within which limits", async () => {
    vi.stubEnv("GITHUB_ACTOR", "octocat");
    vi.stubEnv("GITHUB_RUN_ID", "42");
    const repo = repositoryWith(calc);
    const result = await verifyCalc(right, { repo, issueId: "BUG-7", timeout: 90, allowPath: ["calc.sh"] });
    const receipt = await showReceipt({ dir: result.out });
    expect(receipt).toMatchObject({
      selection: "REVIEW_RECOMMENDATION",
      selected_index: 0,
      candidates: [{ index: 0, status: "passed", passed: true, sha256: digestOf(result.out, "repair.patch") }],
      baseline: { reproduced: true, must_fix: ["check.sh"] },
      limits: { timeout_seconds: 90 },
      allow_paths: ["calc.sh"],
      target_commit: git(repo, "rev-parse", "HEAD"),
      target_digest_after: receipt.target_digest_before,
      test_file_hashes: { "check.sh": digestOf(repo, "check.sh") },
      environment: { sandbox: "bubblewrap", runner: "script" },
      ...{ actor: "octocat", issue_id: "BUG-7", ci_run_id: "42" },
    });
    expect(readRunFile(result, "evidence.json")).toMatchObject({
      evidence_level: "P3",
      evidence_grade: "exit_code",
      base: { commands: [{ exit_code: 1 }] },
      candidates: [
        {
          runs: {
            judged: { commands: [{ exit_code: 0 }], tests: [{ id: "check.sh", before: "failed", after: "passed" }] },
          },
        },
      ],
    });
  });

  it("is an in-toto statement in a DSSE envelope that other code can check", async () => {
    const result = await signedRun();
    const { payloadType, payload, signatures } = readRunFile(result, "attestation.json");
    const body = Buffer.from(payload, "base64");
    const der = Buffer.from(read(publicKeyPath()).replace(/-----.*-----/g, ""), "base64");
    const key = await webcrypto.subtle.importKey("spki", der, "Ed25519", false, ["verify"]);
    const signed = Buffer.from(["DSSEv1", 28, "application/vnd.in-toto+json", body.length, body].join(" "));
    expect(payloadType).toBe("application/vnd.in-toto+json");
    expect(await webcrypto.subtle.verify("Ed25519", key, Buffer.from(signatures[0].sig, "base64"), signed)).toBe(true);

    const { _type, subject, predicate } = JSON.parse(body);
    const files = filesIn(result.out).filter((name) => name !== "attestation.json");
    expect(_type).toBe("https://in-toto.io/Statement/v1");
    expect(subject.map(({ name, digest }) => `${name} ${digest.sha256}`).sort()).toEqual(
      files.map((name) => `${name} ${digestOf(result.out, name)}`).sort(),
    );
    expect(predicate).toMatchObject({
      verdict: "verified",
      patch: { sha256: digestOf(result.out, "repair.patch") },
      base: { workingTreeSha256: readRunFile(result, "receipt.json").target_digest_before },
    });
  });

  it("is not valid once any byte or file is changed, added or removed", async () => {
    const out = await copyOfRun();
    for (const name of filesIn(out)) {
      const [path, bytes] = [join(out, name), readFileSync(join(out, name))];
      const places =
        name === "attestation.json" ? [...bytes.keys()].filter((at) => at % 13 === 0 || at > bytes.length - 200) : [0];
      const flipped = places.map((at) => bytes.map((byte, index) => (index === at ? byte ^ 1 : byte)));
      for (const changed of [...flipped, Buffer.concat([bytes, Buffer.from("\n")]), bytes.subarray(0, -1)]) {
        writeFileSync(path, changed);
        expect(await problemsIn(out), name).not.toEqual([]);
      }
      rmSync(path);
      expect((await problemsIn(out)).join()).toContain(name);
      writeFileSync(path, bytes);
    }
    expect(await problemsIn(out)).toEqual([]);

    writeFiles(out, { "selected/attestation.json": "" });
    rmSync(join(out, "selected/calc.sh"));
    symlinkSync(right, join(out, "selected/calc.sh"));
    expect(await problemsIn(out)).toEqual(["selected/calc.sh was changed.", "selected/attestation.json was added."]);
  });

  it("is valid anywhere, but only under the signer's key", async () => {
    const copy = await copyOfRun();
    const other = generateKeyPairSync("ed25519").publicKey.export({ type: "spki", format: "pem" });
    const keys = folderWith({ signer: read(publicKeyPath()), other, junk: "hello" });
    vi.stubEnv("XDG_STATE_HOME", folderWith());
    expect(await problemsIn(copy, join(keys, "signer"))).toEqual([]);
    expect(await problemsIn(copy, join(keys, "other"))).toEqual([expect.stringContaining("not the trusted key's")]);
    await expect(problemsIn(copy, join(keys, "junk"))).rejects.toThrow(/not an Ed25519 public key/);
    await expect(problemsIn(copy)).rejects.toThrow(/--key/);
  });
});

describe("the signing key", () => {
  const freshKeys = () => {
    vi.stubEnv("XDG_STATE_HOME", folderWith());
    signingKey();
    return join(publicKeyPath(), "..");
  };

  it("is made once, for its owner alone", () => {
    const keys = freshKeys();
    expect(signingKey().equals(signingKey())).toBe(true);
    expect([keys, join(keys, "signing.key")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  it.skipIf(lacks("sandbox"))("signs nothing once others can read it", async () => {
    chmodSync(join(freshKeys(), "signing.key"), 0o644);
    const result = await verifyCalc(wrong);
    expect(result.notes.at(-1)).toMatch(/not signed.*chmod 600/);
    expect(await problemsIn(result.out)).toEqual([expect.stringContaining("missing")]);
  });

  it.skipIf(lacks("sandbox"))("can be replaced, and the old public key is kept", async () => {
    const keys = freshKeys();
    const before = await verifyCalc(wrong);
    rmSync(join(keys, "signing.key"));
    expect(await problemsIn((await verifyCalc(wrong)).out)).toEqual([]);
    expect(
      await problemsIn(
        before.out,
        join(
          keys,
          readdirSync(keys).find((name) => name.startsWith("retired-")),
        ),
      ),
    ).toEqual([]);
  });
});

describe.skipIf(lacks("sandbox"))("replay", () => {
  it("judges the winner again on its commit, after the project has moved and gone on", async () => {
    const [repo, moved] = [repositoryWith(calc), join(folderWith(), "moved")];
    const { out } = await repairCalc({ repo, proposals: proposalsOf(proposal(wrong), proposal(right)), apply: true });
    git(repo, "commit", "-qam", "fix");
    renameSync(repo, moved);
    expect(await replayReceipt({ dir: out, repo: moved })).toMatchObject({
      differences: [],
      matches: true,
      result: { verdict: "verified" },
    });
  });

  it("says what is different", async () => {
    const repo = folderWith(calc);
    const { out } = await verifyCalc(wrong, { repo });
    expect((await replayReceipt({ dir: out })).matches).toBe(true);
    writeFiles(repo, { "check.sh": "true\n" });
    const { matches, differences } = await replayReceipt({ dir: out });
    expect(matches).toBe(false);
    expect(differences.join(" ")).toMatch(/verdict was rejected, and is now unproven.*check\.sh/);
  });

  it("refuses a run with no patch, and a receipt that was edited", async () => {
    const { out } = await verifyCalc(right, { patch: "Not a diff." });
    await expect(replayReceipt({ dir: out })).rejects.toThrow(/nothing to replay/);
    writeFiles(out, { "receipt.json": read(out, "receipt.json").replace("rejected", "verified") });
    await expect(replayReceipt({ dir: out })).rejects.toThrow(/cannot be trusted/);
  });
});
