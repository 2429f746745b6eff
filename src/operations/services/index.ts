import { runDemo } from "./demo.ts";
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
