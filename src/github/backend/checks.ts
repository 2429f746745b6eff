import { publicKeyName } from "../../evidence/keys.ts";
import type { Artifact } from "../../operations/services/artifacts.ts";
import { verifyChanges } from "../../operations/services/hosted.ts";
import { services } from "../../operations/services/index.ts";
import { fileIn, storedViewSchema } from "../../operations/services/originals.ts";
import type { RunView } from "../../operations/services/run-view.ts";
import { sha256 } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import { parseJson } from "../../support/json.ts";
import { mebibyte } from "../../support/units.ts";
import { filesInZip } from "./archive.ts";
import type { ActionsOptions } from "./options.ts";
import { changesIn, type Payload } from "./payload.ts";
import { carriedNames, replyFile, replySchema } from "./reply.ts";
import { writesOnly } from "./sent-files.ts";
import { type Run, titleFor, type Upload } from "./workflow.ts";

/** Both packed and unpacked. */
export const mostArchiveBytes = 64 * mebibyte;

export interface Believed {
  readonly result: Pick<RunView, "run_id" | "notes" | "artifacts" | "commit" | "verified_repair"> | RunView;
  readonly artifacts: readonly Artifact[];
}

function demand(holds: unknown, what: string): asserts holds {
  if (!holds)
    throw new SetupError("result_untrusted", `The run is not believed: ${what}. The operator has to look into it.`);
}

export function checkRun(run: Run, nonce: string, pin: ActionsOptions): void {
  const { actionsRepo, actionsWorkflow, actionsRef, actionsCommit } = pin;
  const file = `.github/workflows/${actionsWorkflow}`;
  // GitHub documents the path with a repository before it and a ref after it.
  const isPinnedFile = [file, `${run.head_repository.full_name}/${file}`].includes(run.path.replace(/@.*/s, ""));
  const isPinnedRepository = run.head_repository.full_name.toLowerCase() === actionsRepo.toLowerCase();
  demand(isPinnedFile && isPinnedRepository && run.event === "workflow_dispatch", "its workflow is not the pinned one");
  demand(run.head_branch === actionsRef.replace(/^refs\/(heads|tags)\//, ""), `its ref is not ${actionsRef}`);
  demand(
    run.head_sha === actionsCommit,
    `its head commit is ${run.head_sha}, and --actions-commit is ${actionsCommit}`,
  );
  demand(run.display_title === titleFor(nonce), "its title has another nonce");
}

export function checkUploads(uploads: readonly Upload[], run: Run): Upload {
  const [upload] = uploads;
  demand(upload && uploads.length === 1, `it has ${uploads.length} result artifacts, and not one`);
  const { workflow_run: owner, expired, size_in_bytes } = upload;
  demand(owner?.id === run.id && owner.head_sha === run.head_sha, "its artifact is another run's");
  demand(!expired, "its artifact has expired");
  demand(size_in_bytes <= mostArchiveBytes, `its artifact has over ${mostArchiveBytes} bytes`);
  return upload;
}

/** The job's result, once the archive is shown to answer this very request. It throws the workflow's own refusal. */
export async function checkArchive(
  archive: Buffer | undefined,
  { digest }: Pick<Upload, "digest">,
  nonce: string,
  payload: Payload,
): Promise<Believed> {
  demand(archive && digest === `sha256:${sha256(archive)}`, "the artifact's digest is not that of its download");
  const unpacked = await filesInZip(archive, [replyFile, publicKeyName, ...carriedNames], mostArchiveBytes);
  demand("value" in unpacked, `the archive's layout is wrong (${Object(unpacked).problem})`);
  const files = unpacked.value;
  const reply = parseJson(files.get(replyFile) ?? Buffer.alloc(0), replySchema);
  demand("value" in reply, `the archive's layout is wrong (it has no usable ${replyFile})`);
  demand(reply.value.nonce === nonce, "its result has another nonce");
  demand(reply.value.payload_sha256 === payload.sha256, "its result has another payload hash");
  const { outcome } = reply.value;
  if ("error" in outcome) throw new SetupError(outcome.error.code, outcome.error.message);

  const result = services[payload.request.kind].output.safeParse(outcome.result).data;
  demand(result && /^[\w-]{1,100}$/.test(result.run_id), "its result is not that of this kind of job");
  const listed = Object.fromEntries(result.artifacts.map(({ artifact, sha256 }) => [artifact, sha256]));
  const artifacts = carriedNames.flatMap((name) => {
    const content = files.get(name);
    const hash = content && sha256(content);
    demand(hash === outcome.files[name] && hash === (listed[name] ?? hash), `the ${name} hash does not match`);
    return content ? [{ runId: result.run_id, name, content }] : [];
  });
  const view = files.get("view");
  demand(!view || "value" in parseJson(view, storedViewSchema), "its view cannot be shown");
  if ("verdict" in result) await checkVerdict(result, artifacts, payload);
  return { result, artifacts };
}

async function checkVerdict(result: RunView, artifacts: readonly Artifact[], { request }: Payload): Promise<void> {
  const [patch, bundle] = ["patch", "bundle"].map((wanted) => artifacts.find(({ name }) => name === wanted));
  const isVerified = result.verdict === "verified";
  demand(result.verified_repair === isVerified && Boolean(patch) === isVerified, "its verdict and its patch disagree");
  if (!patch) return;
  demand(result.commit === verifyChanges.input.parse(request.input).expected_commit, "it verified another commit");
  demand(writesOnly(patch.content, changesIn(request)), "its patch is not the changes that were sent");
  const original = bundle ? await fileIn(bundle, "repair.patch").catch(() => undefined) : patch.content;
  demand(original?.equals(patch.content), "the patch hash in its bundle does not match");
}
