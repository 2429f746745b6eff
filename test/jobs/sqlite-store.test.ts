import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { SqliteStore } from "../../src/jobs/sqlite/store.ts";
import { folderWith } from "../support/project.ts";
import { describeStore } from "./store-contract.ts";

describeStore("SQLite", () => {
  const path = join(folderWith(), "jobs.sqlite");
  return (options) => {
    const store = new SqliteStore(path, options);
    onTestFinished(() => store.close());
    return store;
  };
});

it("waits for another process that is making the same file", async () => {
  const path = join(folderWith(), "jobs.sqlite");
  const script = `const db = new (require("libsql"))(process.argv[1]); db.exec("BEGIN IMMEDIATE"); console.log("held"); setTimeout(() => db.exec("COMMIT"), 500);`;
  await once(spawn(process.execPath, ["-e", script, path]).stdout, "data");
  const store = new SqliteStore(path, { queue: "q", keepMs: 1 });
  expect(await store.claim(1)).toBeUndefined();
  await store.close();
});

it("names the next step for a file that is no database", () => {
  const path = join(folderWith({ "jobs.sqlite": "not a database, ".repeat(100) }), "jobs.sqlite");
  expect(() => new SqliteStore(path, { queue: "q", keepMs: 1 })).toThrow(/Cannot open the job store .* Move it aside/);
});
