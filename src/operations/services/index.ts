import { SetupError } from "../../support/errors.ts";
import { describeIssues } from "../../support/json.ts";
import { runDemo } from "./demo.ts";
import type { Grant } from "./grant.ts";
import { prepareRepair, repairRepository, reproduceProject, verifyChanges } from "./hosted.ts";
import { inspectRepository } from "./inspection.ts";
import { repairProject, verifyPatch } from "./local.ts";
import { repairSent, verifySent } from "./sent.ts";
import type { Service } from "./service.ts";
import { rescueSnippet } from "./snippet.ts";

/** Each kind of job. */
export const services = {
  verify_patch: verifyPatch,
  repair_project: repairProject,
  rescue_python_snippet: rescueSnippet,
  inspect_github_project: inspectRepository,
  reproduce_python_project: reproduceProject,
  repair_github_project: repairRepository,
  prepare_github_repair: prepareRepair,
  verify_github_patch: verifyChanges,
  run_interview_demo: runDemo,
  verify: verifySent,
  repair: repairSent,
} satisfies Record<string, Service>;

export type ServiceName = keyof typeof services;

/** Checks a job that comes from a store or a dispatch, and so perhaps from another version, and gives its work. */
export function admitJob(
  { kind, input }: { kind: string; input: unknown },
  grant: Grant,
): { field: string; work: ReturnType<Service["admit"]> } {
  const unusable = (why: string): SetupError =>
    new SetupError("usage_error", `The job cannot be used: ${why}. Its sender may run another version of patchwarden.`);
  if (!Object.hasOwn(services, kind)) throw unusable(`there is no operation ${kind}`);
  const service: Service = services[kind as ServiceName];
  const parsed = service.input.safeParse(input);
  if (!parsed.success) throw unusable(describeIssues(parsed.error));
  return { field: service.field, work: service.admit(parsed.data, grant) };
}
