import { type KeyObject, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { formatPatch } from "../patch/format.ts";
import { lockfilesOf } from "../referee/dependencies/lockfiles.ts";
import { createFile } from "../sandbox/layer.ts";
import type { RunEvent } from "../search/events.ts";
import { once } from "../support/collections.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { jsonPieces, toJson } from "../support/json.ts";
import { isWithin, realPath, stateFolder } from "../support/places.ts";
import { type Store, stateStore, troubleWith } from "../support/storage.ts";
import { attest } from "./attestation.ts";
import { AuditLog } from "./audit.ts";
import { evidenceOf } from "./evidence.ts";
import { signingKey } from "./keys.ts";
import { fileOfModelTest } from "./model-test.ts";
import { receiptOf } from "./receipt.ts";
import { candidateInFocus, type RunRecord } from "./record.ts";
import { reportOf } from "./report.ts";
import { type RunResult, resultOf } from "./result.ts";
import { sarifOf } from "./sarif.ts";

const idleAfterMs = 200;
const auditFile = "audit.jsonl";

/** A run's folder. */
export class Bundle {
  readonly id = `${new Date().toISOString().replace(/[-:]|\..*/g, "")}-${randomBytes(4).toString("hex")}`;
  readonly folder: string;
  readonly #store: Store;
  readonly #audit: AuditLog;
  readonly #failure = new AbortController();
  /** Fires once the audit log has lost a line, after which the run can have no evidence. */
  readonly failed: AbortSignal = this.#failure.signal;
  /** Its XML library is slow to load, so it loads while the first tests run. */
  readonly #junit = once(() => import("./junit.ts"));

  /** `shown` is the folder that sandboxes see, where neither evidence nor the signing key may lie. */
  constructor(out: string | undefined, shown: string | undefined, runs?: string) {
    this.folder = realPath(out ?? join(runs ?? join(stateFolder(), "runs"), this.id));
    if (shown && isWithin(realPath(stateFolder()), shown)) {
      throw new SetupError(
        "usage_error",
        `The state folder ${stateFolder()} is inside the target. Point XDG_STATE_HOME elsewhere.`,
      );
    }
    if (shown && isWithin(this.folder, shown)) {
      throw new SetupError(
        "usage_error",
        `--out ${out} is inside the target, which is never written to. Choose a folder outside ${shown}.`,
      );
    }
    const otherwise = out && "name another folder with --out";
    this.#store = out || runs ? { name: "the folder", folder: this.folder, otherwise } : stateStore();
    this.#audit = this.#create();
    setTimeout(() => this.#junit().catch(() => {}), idleAfterMs).unref();
  }

  /** It never throws, since events come from every corner. */
  note(event: RunEvent): void {
    try {
      this.#audit.note(event);
    } catch (error) {
      this.#failure.abort(error);
    }
  }

  /** Where the evidence cannot be written, the error says what became of the project. */
  async write(record: RunRecord): Promise<RunResult> {
    try {
      this.failed.throwIfAborted();
      return this.#sign(record, await this.#fill(record));
    } catch (error) {
      const trouble = troubleWith(this.#store, error);
      if (!trouble) throw error;
      // A patch that is cut short might still apply.
      for (const name of readdirSync(this.folder).filter((name) => name !== auditFile))
        rmSync(join(this.folder, name), { recursive: true, force: true });
      const fate = record.applied ? "The fix is verified and was applied" : "The project is unchanged";
      throw new SetupError("storage_failed", `${fate}, but the evidence could not be written: ${trouble}.`);
    }
  }

  async #fill(record: RunRecord): Promise<RunResult> {
    const { casesOf, junitOf } = await this.#junit();
    const result = resultOf(record, this.folder);
    const put = (name: string, content: string | Buffer): void => writeFileSync(join(this.folder, name), content);
    for (const { index, patch } of record.candidates.filter(({ patch }) => patch.length > 0)) {
      createFile(join(this.folder, "candidates", `${index}.patch`), { content: patch, mode: "file" });
    }
    if (record.selected) put("repair.patch", record.selected.patch);
    for (const { path, after } of record.selected?.changes ?? [])
      if (after) createFile(join(this.folder, "selected", path), after);
    for (const { name, text } of record.snippet?.files ?? []) put(name, text);
    const locks = lockfilesOf(candidateInFocus(record), record.referee);
    if (locks.length > 0) put("lockfile.patch", formatPatch(locks, { prefix: record.target?.repository.prefix }));
    const { modelTest } = record;
    if (modelTest)
      createFile(join(this.folder, fileOfModelTest(modelTest.path)), { content: modelTest.content, mode: "file" });
    await writeFile(join(this.folder, "evidence.json"), jsonPieces(evidenceOf(record)));
    put("report.md", reportOf(record, result));
    put("findings.sarif", toJson(sarifOf(record)));
    put("junit.xml", junitOf(casesOf(record)));
    await writeFile(join(this.folder, "receipt.json"), jsonPieces(receiptOf(record)));
    return result;
  }

  #sign(record: RunRecord, result: RunResult): RunResult {
    let key: KeyObject;
    try {
      key = signingKey();
    } catch (error) {
      return { ...result, notes: [...result.notes, `The evidence is not signed. ${messageOf(error)}`] };
    }
    attest(this.folder, record, key);
    return result;
  }

  /** Of two runs that are given one folder at once, only one can begin its log. */
  #create(): AuditLog {
    const log = join(this.folder, auditFile);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      if (readdirSync(this.folder).length === 0) return new AuditLog(log);
    } catch (error) {
      const trouble = troubleWith(this.#store, error);
      if (trouble) throw new SetupError("storage_failed", `Cannot make the run's folder: ${trouble}.`);
      if (!existsSync(log))
        throw new SetupError(
          "usage_error",
          `Cannot make the run's folder: ${messageOf(error)}. Name another with --out.`,
        );
    }
    throw new SetupError("usage_error", `--out ${this.folder} is not empty. Choose a new or empty folder.`);
  }
}
