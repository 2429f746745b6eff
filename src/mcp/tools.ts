import { z } from "zod";
import { windowsProbe, windowsProbeSchema } from "../operations/services/windows-probe.ts";
import { cancelJob, getArtifact, getJob, startPrepare, startVerify } from "./job-tools.ts";
import { serviceTool } from "./service-tool.ts";
import { defineTool, hints, type Tool } from "./tool.ts";

/** A repair may ask the operator's model, which costs money and need not answer the same twice. */
const mayAskModel = hints({ idempotentHint: false, openWorldHint: true });

const fetches = hints({ openWorldHint: true });

const tools = {
  verify_patch: serviceTool("verify_patch", {
    title: "Verify a patch",
    description:
      "Judges whether a change to a local project really fixes its failing tests, by running them before and after in a sandbox. Call it before you say that a fix works. With no patch, it judges the working tree's uncommitted work; pass base if you have committed. Only the verdict verified is a proven fix. It writes nothing to the project.",
    annotations: hints(),
  }),
  repair_project: serviceTool("repair_project", {
    title: "Repair a project",
    description:
      "Looks for a patch that fixes a local project's failing tests, with the proposers that the server was started with, and verifies it. It writes nothing to the project: apply the patch artifact yourself.",
    annotations: mayAskModel,
  }),
  rescue_python_snippet: serviceTool("rescue_python_snippet", {
    title: "Rescue a Python snippet",
    description:
      "Runs broken Python and your fixed candidate_code on the same test_cases, isolated, with the standard library only. fix_verified is true only if the original fails and the candidate passes every case, so give an expected_stdout that comes from the user's intent. With no candidate, it looks for a fix.",
    annotations: mayAskModel,
  }),
  inspect_github_project: serviceTool("inspect_github_project", {
    title: "Inspect a repository",
    description:
      "Fetches a public or allowed git repository, and says how it would be tested, what it depends on and what may stand in the way. It runs none of its code, so it shows nothing about whether that works.",
    annotations: fetches,
  }),
  reproduce_python_project: serviceTool("reproduce_python_project", {
    title: "Run a repository's tests",
    description:
      "Fetches an allowed repository and runs its tests as they stand, in a sandbox. It says what fails, and fixes nothing. It takes any language that patchwarden has a runner for.",
    annotations: fetches,
  }),
  repair_github_project: serviceTool("repair_github_project", {
    title: "Repair a repository",
    description:
      "Fetches an allowed repository, reproduces its failure, looks for a patch with the proposers that the server was started with, and verifies it. Nothing is pushed. To write the fix yourself, use prepare_github_repair.",
    annotations: mayAskModel,
  }),
  prepare_github_repair: serviceTool("prepare_github_repair", {
    title: "Prepare a repair",
    description:
      "Pins an allowed repository's commit and runs its tests. It gives the real failure, baseline_sha256, the files that you may change, and bounded, untrusted source. This is never a success: write the fix, then call verify_github_patch.",
    annotations: fetches,
  }),
  verify_github_patch: serviceTool("verify_github_patch", {
    title: "Verify changes to a repository",
    description:
      "Judges your whole-file changes against what prepare_github_repair found. Give the same repo_url and must_pass. The repository is looked up afresh, and must match expected_commit and expected_baseline_sha256. Only verified_repair is a proven fix. Nothing is pushed.",
    annotations: fetches,
  }),
  start_prepare_github_repair: startPrepare,
  start_verify_github_patch: startVerify,
  get_repair_job: getJob,
  cancel_repair_job: cancelJob,
  get_repair_artifact: getArtifact,
  run_interview_demo: serviceTool("run_interview_demo", {
    title: "Run the bundled demo",
    description:
      "Runs patchwarden's bundled examples for real, with no key and no network: cheats are rejected, honest fixes verified. It says nothing about the user's code.",
    annotations: hints(),
  }),
  windows_environment_probe: defineTool({
    title: "Get a Windows diagnosis script",
    description:
      "Gives a read-only PowerShell script for the user to paste, which lists their Python, Node and git installations. This tool runs nothing and reads nothing from their computer.",
    inputSchema: z.strictObject({}),
    outputSchema: windowsProbeSchema,
    annotations: hints(),
    call: async () => windowsProbe,
  }),
} satisfies Record<string, Tool>;

type ToolName = keyof typeof tools;
const all = Object.keys(tools) as ToolName[];

const toolsets = {
  local: all.filter((name) => !/github|reproduce/.test(name)),
  snippet: ["rescue_python_snippet"],
  platform: ["rescue_python_snippet", "start_prepare_github_repair", "start_verify_github_patch", "get_repair_job"],
  all,
} satisfies Record<string, readonly ToolName[]>;

export type Toolset = keyof typeof toolsets;
export const toolsetNames = Object.keys(toolsets) as [Toolset, ...Toolset[]];

export function toolsOf(toolset: Toolset): Map<string, Tool> {
  return new Map(toolsets[toolset].map((name) => [name, tools[name]]));
}
