import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "libsql";
import { remembered } from "../support/collections.ts";
import { messageOf, SetupError } from "../support/errors.ts";

const tables = `
  CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY, queue TEXT NOT NULL, tenant TEXT NOT NULL, kind TEXT NOT NULL, input TEXT NOT NULL,
    spends TEXT, status TEXT NOT NULL, outcome TEXT, cancel_requested INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0, lease TEXT, lease_ends INTEGER,
    created_at INTEGER NOT NULL, expires_at INTEGER NOT NULL,
    UNIQUE (queue, tenant, spends)
  );
  CREATE INDEX IF NOT EXISTS jobs_by_status ON jobs (queue, status);
  CREATE INDEX IF NOT EXISTS jobs_by_age ON jobs (queue, tenant, created_at);
  CREATE TABLE IF NOT EXISTS events (
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE, sequence INTEGER NOT NULL, message TEXT NOT NULL,
    PRIMARY KEY (job, sequence)
  );
  CREATE TABLE IF NOT EXISTS artifacts (
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE, run_id TEXT NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (run_id, name)
  );
  CREATE INDEX IF NOT EXISTS artifacts_by_job ON artifacts (job);`;

export type Values = Readonly<Record<string, string | number | Buffer | null>>;

export interface Database {
  /** Runs one statement to its end. */
  rows<Row>(sql: string, values: Values): Row[];
  /** Takes the write lock first, so that what was read still holds when something is written. */
  atomically<T>(work: () => T): T;
  close(): void;
}

/** The file that holds jobs. Several processes may have it open. */
export function openDatabase(path: string): Database {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const sqlite = new Sqlite(path);
    sqlite.exec("PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    sqlite.exec("PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST");
    const atomically = <T>(work: () => T): T => sqlite.transaction(work).immediate();
    atomically(() => sqlite.exec(tables));
    const prepared = remembered((sql: string) => sqlite.prepare(sql));
    return {
      rows: <Row>(sql: string, values: Values) => prepared(sql).all(values) as Row[],
      atomically,
      close: () => void sqlite.close(),
    };
  } catch (error) {
    throw new SetupError(
      "usage_error",
      `Cannot open the job store ${path}: ${messageOf(error)}. Delete it, or point XDG_STATE_HOME at a writable folder.`,
    );
  }
}
