import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { formatPatch } from "../patch/format.ts";
import { lockfilesOf } from "../referee/dependencies/lockfiles.ts";
import { createFile } from "../sandbox/layer.ts";
import { once } from "../support/collections.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { jsonPieces, toJson } from "../support/json.ts";
import { isWithin, realPath, stateFolder } from "../support/places.ts";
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

/** A run's folder. */
export class Bundle {
  readonly id = `${new Date().toISOString().replace(/[-:]|\..*/g, "")}-${randomBytes(4).toString("hex")}`;
  readonly folder: string;
  readonly audit: AuditLog;
  /** Its XML library is slow to load, so it loads while the first tests run. */
  readonly #junit = once(() => import("./junit.ts"));

  /** `shown` is the folder that sandboxes see, where neither evidence nor the signing key may lie. */
  constructor(out: string | undefined, shown: string | undefined, runs = join(stateFolder(), "runs")) {
    this.folder = realPath(out ?? join(runs, this.id));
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
    this.#create();
    this.audit = new AuditLog(join(this.folder, "audit.jsonl"));
    setTimeout(() => this.#junit().catch(() => {}), idleAfterMs).unref();
  }

  async write(record: RunRecord): Promise<RunResult> {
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
    try {
      attest(this.folder, record, signingKey());
      return result;
    } catch (error) {
      return {
        ...result,
        notes: [...result.notes, `The evidence is not signed. ${messageOf(error)}`],
      };
    }
  }

  #create(): void {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      if (readdirSync(this.folder).length === 0) return;
    } catch (error) {
      throw new SetupError(
        "usage_error",
        `Cannot make the run's folder: ${messageOf(error)}. Name another with --out.`,
      );
    }
    throw new SetupError("usage_error", `--out ${this.folder} is not empty. Choose a new or empty folder.`);
  }
}
