import type { VNode } from "preact";
import type { Job } from "../api/types.ts";

/** The server names a job's kind for the MCP tool that starts it. */
const kinds: Readonly<Record<string, string>> = {
  rescue_python_snippet: "snippet",
  run_interview_demo: "demo",
  reproduce_python_project: "check",
};

export function kindOf({ kind }: Job): string {
  return kinds[kind] ?? kind.replace(/_.*/, "");
}

export function nameOf(job: Job): string {
  return job.title || (kindOf(job) === "demo" ? "All demos" : "An uploaded project");
}

/** Plain grey words, since a completed job may well have rejected its patch. */
export function Status({ status }: Pick<Job, "status">): VNode {
  return <span class={`status status-${status}`}>{status === "failed" ? "could not run" : status}</span>;
}

export function timeOf(instant: string): string {
  const date = new Date(instant);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], {
    ...(!isToday && { month: "short", day: "numeric" }),
    hour: "numeric",
    minute: "2-digit",
  });
}
