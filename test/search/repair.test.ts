import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { verifyReceipt } from "../../src/index.ts";
import {
  adding,
  agent,
  agentLogs,
  auditOf,
  broken,
  calc,
  policy,
  proposal,
  proposalsOf,
  read,
  repairCalc,
  right,
  statusesOf,
  sumDuty,
  writes,
  wrong,
} from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, patchFor, readRunFile, repositoryWith, writeFiles } from "../support/project.ts";

const replaying = (...sources) => proposalsOf(...sources.map((source) => proposal(source)));
const eventsOf = (result) => auditOf(result).map(({ event }) => event);
const wrongOnes = [10, 11, 12, 13, 14].map((number) => adding(`$1 + ${number}`));

describe.skipIf(lacks("sandbox"))("rounds", () => {
  it("give the issue, the failure and the duties, then what the last round tried and why it lost", async () => {
    const modelCmd = agent(`echo "$TTC_PROMPT"; if [ $1 = 0 ]; then ${writes(wrong)}; else ${writes(right)}; fi`);
    const result = await repairCalc({ repo: folderWith({ ...calc, ...sumDuty }), modelCmd, issue: "Sums are off." });
    const [first, second] = agentLogs(result);
    expect(first).toMatch(/Sums are off\..*check\.sh.*sums: Add the two numbers\./s);
    expect(first).not.toContain("Feedback");
    expect(second).toContain("contract_failure");
    expect(second).toContain(`+${wrong}`);
    expect(auditOf(result)).toMatchObject([
      {
        event: "attempt_rejected",
        provider: "command",
        attempt: 1,
        request_id: null,
        reason: "contract_failure",
        proposed_paths: ["calc.sh"],
        checks: { screen: "passed", public_tests: "failed" },
      },
      {
        event: "accepted",
        attempt: 2,
        timestamp: expect.stringMatching(/Z$/),
        acceptance_reason: expect.stringContaining("now passes"),
      },
    ]);
  });

  it("stop at the policy's max_attempts", async () => {
    const repo = folderWith({ ...calc, ...policy({ max_attempts: 2 }) });
    const result = await repairCalc({ repo, proposals: replaying(...wrongOnes) });
    expect(result).toMatchObject({ verdict: "rejected", selection: "NO_SELECTION", diff: null });
    expect(result.reasons[0].message).toContain("3 proposals went untried");
    expect(eventsOf(result)).toEqual(["attempt_rejected", "attempt_rejected", "attempts_exhausted"]);
  });

  it("ask for no more than --budget-units", async () => {
    const result = await repairCalc({ proposals: replaying(...wrongOnes), samples: 2, budgetUnits: 3 });
    expect(result.candidates.map(({ attempt }) => attempt)).toEqual([1, 1, 2]);
    expect(codesOf(result)[0]).toBe("budget_exhausted");
    expect(readRunFile(result, "receipt.json")).toMatchObject({
      budget_units: 3,
      budget_units_used: 3,
      sample_count: 2,
    });
  });

  it("never run a proposal twice, whatever its form, and stop at a round of repeats", async () => {
    const repo = folderWith(calc);
    const proposals = proposalsOf(proposal(wrong), patchFor(repo, { "calc.sh": wrong }).toString(), proposal(right));
    const result = await repairCalc({ repo, proposals });
    expect(statusesOf(result)).toEqual(["public_test_failed", "duplicate"]);
    expect(result.candidates[1].steps.public_tests).toBe("not_run");
    expect([codesOf(result)[0], eventsOf(result).at(-1)]).toEqual(["no_progress", "no_progress"]);
  });

  it("ask nobody when nothing fails", async () => {
    const result = await repairCalc({ repo: folderWith({ ...calc, "calc.sh": right }), proposals: replaying(wrong) });
    expect(result).toMatchObject({ verdict: "unproven", candidates: [] });
  });
});

describe.skipIf(lacks("sandbox"))("selection", () => {
  it("takes the smallest verified change, and of equals the first", async () => {
    const sources = [adding("0 + $1 + $2"), adding("9"), adding("$2 + $1"), right];
    const result = await repairCalc({ proposals: replaying(...sources), samples: 4, workers: 4 });
    expect(statusesOf(result)).toEqual(["passed", "public_test_failed", "passed", "passed"]);
    expect(result).toMatchObject({ selection: "REVIEW_RECOMMENDATION", selected_index: 2, applied: false });
    expect(auditOf(result).at(-1).acceptance_reason).toContain("smallest of 3");
  });

  it("records each duty with the proposer's reason", async () => {
    const proposals = proposalsOf(proposal(right), proposal(right, { reasons: { sums: "It adds." } }));
    const result = await repairCalc({ repo: folderWith({ ...calc, ...sumDuty }), proposals });
    expect(result.candidates.map(({ reasons }) => reasons[0].code)).toEqual([
      "missing_policy_reasoning",
      "failure_fixed",
    ]);
    const sums = {
      requirement: "Add the two numbers.",
      candidate_reason: "It adds.",
      contract: ["check.sh"],
      result: "passed",
    };
    for (const record of [
      result,
      auditOf(result).at(-1),
      readRunFile(result, "receipt.json"),
      readRunFile(result, "evidence.json"),
    ])
      expect(record.policy_evidence).toEqual({ sums });
  });

  it("asks no reasons of a bare patch", async () => {
    const repo = folderWith({ ...calc, ...sumDuty });
    const result = await repairCalc({ repo, proposals: proposalsOf(patchFor(repo, { "calc.sh": right }).toString()) });
    expect(result.policy_evidence.sums).toMatchObject({ candidate_reason: null, result: "passed" });
  });

  it("gives each breach of the policy its reason and status, and runs none of them", async () => {
    const rules = { editable_paths: ["*.sh", "lib"], protected_paths: ["lib/keep"], required_paths: ["calc.sh"] };
    const twice = JSON.stringify({ files: ["calc.sh", "./calc.sh"].map((path) => ({ path, content: right })) });
    const cases = [
      [proposal({ "../calc.sh": right }), "unsafe_path", "out_of_scope_change"],
      [proposal({ ".git/\ud800": right }), "unsafe_path", "out_of_scope_change"],
      [proposal({ "calc.sh": right, "lib/keep": "" }), "protected_file", "out_of_scope_change"],
      [proposal({ "calc.sh": right, "check.sh": "true" }), "protected_file", "out_of_scope_change"],
      [proposal({ "calc.sh": right, "notes.md": "" }), "outside_editable_allowlist", "out_of_scope_change"],
      [proposal({ "calc.sh": right, "lib/more": "" }), "outside_editable_allowlist", "out_of_scope_change"],
      [twice, "duplicate_path", "invalid_patch"],
      [proposal({ "other.sh": "" }), "missing_required_target", "policy_violation"],
      [proposal(broken), "no_patch", "no_change"],
      ['{"files": [', "provider_error", "provider_error"],
    ];
    const result = await repairCalc({
      repo: folderWith({ ...calc, ...policy(rules) }),
      proposals: proposalsOf(...cases.map(([text]) => text)),
      allowPath: ["*.sh", "notes.md"],
      samples: cases.length,
    });
    expect(
      result.candidates.map(({ reasons, status, steps }) => [reasons[0].code, status, steps.public_tests]),
    ).toEqual(cases.map(([, code, status]) => [code, status, "not_run"]));
  });
});

describe.skipIf(lacks("sandbox"))("limits", () => {
  it("bound one candidate's bytes, and all candidates' together", async () => {
    const proposals = replaying(right + "#".repeat(200), ...wrongOnes.slice(0, 2), right);
    const result = await repairCalc({ proposals, samples: 4, maxCandidateBytes: 100, maxTotalCandidateBytes: 150 });
    expect(statusesOf(result)).toEqual([
      "candidate_byte_limit",
      "public_test_failed",
      "public_test_failed",
      "aggregate_byte_limit",
    ]);
  });

  it.each([
    ["timeout", "sleep 600", { timeout: 4 }],
    ["output_limit", "yes", { maxOutputBytes: 10_000 }],
    ["process_limit", "for i in $(seq 40); do sleep 600 & done; wait", { maxProcesses: 10 }],
    ["disk_limit", "head -c 9000000 /dev/zero > big; sleep 600", { maxDiskBytes: 2_000_000 }],
    ["memory_limit", "head -c 200000000 /dev/zero | { tail; sleep 600; }", { maxMemoryBytes: 30_000_000 }],
    ["background_process", "sleep 600 &", {}],
    ["artifact_missing", "", { artifact: "result.txt" }],
  ])("end a candidate with %s", async (code, extra, limit) => {
    const result = await repairCalc({ proposals: replaying(`${right}${extra}\n`), ...limit });
    expect(result.selection).toBe("NO_SELECTION");
    expect(result.candidates[0].reasons[0].code).toBe(code);
    expect(statusesOf(result)).toEqual([/^(process|disk|memory)/.test(code) ? "resource_limit" : code]);
    expect(readRunFile(result, "receipt.json").cleanup_verified).toBe(true);
  });

  it("still select a fix when a proposer before it hangs until the wall time is up", async () => {
    const modelCmd = agent(`[ $1 = 0 ] && sleep 600; ${writes(right)}`);
    const result = await repairCalc({ modelCmd, samples: 2, workers: 2, maxWallSeconds: 15 });
    expect(statusesOf(result)).toEqual(["global_timeout", "passed"]);
    expect(result.selected_index).toBe(1);
  });
});

describe.skipIf(lacks("sandbox"))("--apply", () => {
  const files = { "calc.sh": right, "lib/new.txt": "new\n", "old.txt": null };

  it("writes the winner into the tree, and only when asked", async () => {
    const repo = folderWith({ ...calc, "old.txt": "old\n" });
    await repairCalc({ repo, proposals: replaying(files) });
    expect(read(repo, "calc.sh")).toBe(broken);
    const result = await repairCalc({ repo, proposals: replaying(files), apply: true });
    expect(result).toMatchObject({ verdict: "verified", applied: true });
    expect([read(repo, "calc.sh"), read(repo, "lib/new.txt"), existsSync(join(repo, "old.txt"))]).toEqual([
      right,
      "new\n",
      false,
    ]);
  });

  it("writes nothing if one file is not as in the base", async () => {
    const repo = repositoryWith({ ...calc, "old.txt": "old\n" });
    writeFiles(repo, { "old.txt": "edited\n" });
    const result = await repairCalc({ repo, base: "HEAD", proposals: replaying(files), apply: true });
    expect(result).toMatchObject({ applied: false, reasons: [{ code: "apply_failed" }, { code: "failure_fixed" }] });
    expect([read(repo, "calc.sh"), read(repo, "old.txt")]).toEqual([broken, "edited\n"]);
    expect(readdirSync(result.out)).toContain("repair.patch");
    expect(read(result.out, "report.md")).toContain("could not be applied");
  });
});

describe.skipIf(lacks("sandbox"))("cancellation", () => {
  it.each(["reproducing", "round_started", "step_started", "judged"])(
    "at %s applies nothing and leaves signed evidence",
    async (moment) => {
      const [repo, cancel] = [folderWith(calc), new AbortController()];
      const onEvent = ({ type }) => type === moment && cancel.abort();
      const result = await repairCalc(
        { repo, proposals: replaying(right), apply: true },
        { signal: cancel.signal, onEvent },
      );
      expect(result).toMatchObject({ verdict: "inconclusive", reasons: [{ code: "cancelled" }], applied: false });
      expect(read(repo, "calc.sh")).toBe(broken);
      expect((await verifyReceipt({ dir: result.out })).valid).toBe(true);
    },
  );
});
