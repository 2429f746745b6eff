import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { remembered } from "../../support/collections.ts";
import { messageOf, SetupError } from "../../support/errors.ts";

const patienceMs = 10_000;
const sqliteBusy = 5;

const tables = `
  CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY, queue TEXT NOT NULL, tenant TEXT NOT NULL, kind TEXT NOT NULL, title TEXT NOT NULL,
    spends TEXT, status TEXT NOT NULL, outcome TEXT, cancel_requested INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0, lease TEXT, lease_ends INTEGER,
    created_at INTEGER NOT NULL, expires_at INTEGER NOT NULL,
    UNIQUE (queue, tenant, spends)
  );
  CREATE INDEX IF NOT EXISTS jobs_by_status ON jobs (queue, status);
  CREATE INDEX IF NOT EXISTS jobs_by_age ON jobs (queue, tenant, created_at);
  CREATE INDEX IF NOT EXISTS jobs_by_turn ON jobs (queue, tenant, lease_ends);
  CREATE TABLE IF NOT EXISTS inputs (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, input TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS secrets (queue TEXT PRIMARY KEY, secret TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS events (
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE, sequence INTEGER NOT NULL, progress TEXT NOT NULL,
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

/** Where two processes make a new file's first switch at once, SQLite refuses one and does not wait. */
function useWriteAheadLog(sqlite: DatabaseSync): void {
  for (const endsAt = performance.now() + patienceMs; ;) {
    try {
      return void sqlite.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    } catch (error) {
      if (Object(error).errcode % 256 !== sqliteBusy || performance.now() > endsAt) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

function inTransaction<T>(sqlite: DatabaseSync, work: () => T): T {
  sqlite.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    sqlite.exec("COMMIT");
    return result;
  } finally {
    if (sqlite.isTransaction) sqlite.exec("ROLLBACK");
  }
}

/** The file that holds jobs. Several processes may have it open. */
export function openDatabase(path: string): Database {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const sqlite = new DatabaseSync(path, { timeout: patienceMs, allowUnknownNamedParameters: true });
    sqlite.exec("PRAGMA secure_delete = ON");
    useWriteAheadLog(sqlite);
    const atomically = <T>(work: () => T): T => inTransaction(sqlite, work);
    atomically(() => sqlite.exec(tables));
    const prepared = remembered((sql: string) => sqlite.prepare(sql));
    return {
      rows: <Row>(sql: string, values: Values) => prepared(sql).all(values) as Row[],
      atomically,
      close: () => sqlite[Symbol.dispose](),
    };
  } catch (error) {
    throw new SetupError(
      "usage_error",
      `Cannot open the job store ${path}: ${messageOf(error)}. Move it aside, or point XDG_STATE_HOME at a writable folder.`,
    );
  }
}
