import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { serverGrantOf } from "../../src/jobs/back-end.ts";
import { queueFor } from "../../src/jobs/embedded.ts";
import { SqliteStore } from "../../src/jobs/sqlite/store.ts";
import { folderWith } from "../support/project.ts";
import { describeStore, newJob, roomy } from "./store-contract.ts";

describeStore("SQLite", () => {
  const path = join(folderWith(), "jobs.sqlite");
  return (options) => {
    const store = new SqliteStore(path, options);
    onTestFinished(() => store.close());
    return store;
  };
});

it("goes on with the jobs in a file of the first version", async () => {
  const path = join(folderWith({ "v1.sqlite": readFileSync("test/jobs/v1.sqlite") }), "v1.sqlite");
  const store = new SqliteStore(path, { queue: "q", keepMs: 60_000, now: () => 1e12 + 5000 });
  onTestFinished(() => store.close());
  expect(await store.add(newJob({ spends: "once" }), roomy)).toMatchObject({
    spentBy: { id: "completed", status: "completed", result: { inspection: { may_run: true } } },
  });
  expect(await store.events("a", "completed", 0)).toEqual([{ sequence: 1, message: "Fetching the repository" }]);
  expect((await store.artifact("a", "run", "patch")).content).toEqual(Buffer.from([0, 255, 10]));
  expect(await store.secret("new")).toBe("kept");
  expect([await store.claim(1000), await store.claim(1000)]).toMatchObject([
    { job: { id: "running" }, attempt: 2 },
    { job: { id: "queued", input: { repo_url: "https://hub.invalid/a/queued" } }, attempt: 1 },
  ]);
});

// If one of these changes, a user who upgrades no longer finds their jobs.
it.each([
  [{}, false, "dd7f7f90e3bf819d1694e2775fc4e65058999a3ef7ba8b38c7671182137b6996"],
  [
    {
      ...{ allowRepo: ["https://hub.invalid/a/*"], oneAtATime: true, snippetTimeout: 5, sandbox: "bubblewrap" },
      ...{ timeout: 9, mustPass: ["a"], sealed: "no/such/tests", install: false, maxMemoryBytes: 1e9 },
      ...{ samples: 2, provider: ["search"], maxAttempts: 2 },
    },
    true,
    "6f99f6e80ef9c5788dfaa95edf4aa20e40283b22b9eac048c4ed546dd11416db",
  ],
  [
    { actionsRepo: "a/b", actionsCommit: "c".repeat(40), githubApiUrl: "https://hub.invalid" },
    true,
    "a725e08cfcdeda58fd7b4441d2ebed76c698cdbc8305c220c09a9d33d7351826",
  ],
])("gives an MCP server the queue that it has always had (%#)", (flags, isNetworked, name) => {
  vi.stubEnv("PATCHWARDEN_ACTIONS_TOKEN", "a-stand-in");
  expect(queueFor(serverGrantOf({ root: ["/"], ...flags }, isNetworked))).toBe(name);
});

it("waits for another process that is making the same file", async () => {
  const path = join(folderWith(), "jobs.sqlite");
  const script = `const db = new (require("node:sqlite").DatabaseSync)(process.argv[1]); db.exec("BEGIN IMMEDIATE"); console.log("held"); setTimeout(() => db.exec("COMMIT"), 500);`;
  await once(spawn(process.execPath, ["-e", script, path]).stdout, "data");
  const store = new SqliteStore(path, { queue: "q", keepMs: 1 });
  expect(await store.claim(1)).toBeUndefined();
  await store.close();
});

it("names the next step for a file that is no database", () => {
  const path = join(folderWith({ "jobs.sqlite": "not a database, ".repeat(100) }), "jobs.sqlite");
  expect(() => new SqliteStore(path, { queue: "q", keepMs: 1 })).toThrow(/Cannot open the job store .* Move it aside/);
});
