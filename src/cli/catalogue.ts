import type { Command } from "commander";
import type { Action } from "./action.ts";
import { flags, number, projectArgument, withRepairFlags, withRunFlags } from "./flags.ts";
import { withPublishFlags } from "./github-flags.ts";
import { withHookFlags, withMcpFlags, withServeFlags, withWorkerFlags } from "./server-flags.ts";
import { withSnippetFlags } from "./snippet-flags.ts";

export interface CommandSpec {
  readonly name: string;
  readonly summary: string;
  readonly group?: string;
  /** A command with none is not for people, and `--help` leaves it out. */
  readonly examples: readonly string[];
  /** Adds its arguments and flags. */
  readonly define?: (command: Command) => Command;
  /** Each command loads only what it needs. */
  readonly load?: () => Promise<Action>;
  readonly subcommands?: readonly CommandSpec[];
}

export const firstSteps: readonly string[] = ["demo", "verify --patch fix.patch", "repair --apply", "help verify"];

export const groups = { judging: "Judge and repair:", starting: "Get started:", serving: "Serve:" } as const;
const folderArgument = ["[repo]", "the project's folder", "."] as const;
const onRun = (command: Command): Command => command.argument("<dir>", "the run's folder").option(...flags.json);

const receiptCommands: readonly CommandSpec[] = [
  {
    name: "verify",
    summary: "check the signature and every file, offline",
    examples: ["receipt verify run", "receipt verify run --key signing.pub"],
    define: (command) => onRun(command).option(...flags.key),
    load: async () => (await import("./commands/receipt.ts")).receiptVerifyAction,
  },
  {
    name: "show",
    summary: "print the receipt",
    examples: ["receipt show run --json"],
    define: onRun,
    load: async () => (await import("./commands/receipt.ts")).receiptShowAction,
  },
  {
    name: "html",
    summary: "write the run as one self-contained web page",
    examples: ["receipt html run --out run.html"],
    define: (command) =>
      onRun(command)
        .option("--out <file>", "the file to write (default: patchwarden-RUN_ID.html)")
        .option("--withhold-sealed", "leave out the sealed tests' names, results and logs"),
    load: async () => (await import("./commands/receipt.ts")).receiptHtmlAction,
  },
  {
    name: "replay",
    summary: "judge the recorded patch again, and compare",
    examples: ["receipt replay run", "receipt replay run --key signing.pub --repo ./my-clone"],
    define: (command) =>
      onRun(command)
        .option(...flags.key)
        .option(...flags.python)
        .option(...flags.sandbox)
        .option(...flags.image)
        .option(...flags.out)
        .option("--repo <repo>", "where the project is now: a folder or a git URL")
        .option("--sealed <path>", "where the sealed tests are now"),
    load: async () => (await import("./commands/replay.ts")).receiptReplayAction,
  },
];

export const commands: readonly CommandSpec[] = [
  {
    name: "verify",
    group: groups.judging,
    summary: "judge whether a patch really fixes the failing tests",
    examples: [
      "verify --patch fix.patch",
      "verify --base main --json",
      "verify --patch fix.patch --sealed ../more-tests",
    ],
    define: (command) =>
      withRunFlags(
        command
          .option("--patch <file>", "a diff, or - for standard input (default: the working tree against --base)")
          .option(...flags.allowUnproven),
      ),
    load: async () => (await import("./commands/verify.ts")).verifyAction,
  },
  {
    name: "repair",
    group: groups.judging,
    summary: "ask for patches until one really fixes the failing tests",
    examples: [
      "repair --provider search --apply",
      "repair --provider claude --agent codex --samples 3",
      "repair --proposals ./patches --samples 10",
      "repair --pr",
    ],
    define: (command) => withPublishFlags(withRunFlags(withRepairFlags(command))),
    load: async () => (await import("./commands/repair.ts")).repairAction,
  },
  {
    name: "snippet",
    group: groups.judging,
    summary: "explain and fix a Python file or notebook, with no Python",
    examples: ["snippet average.py", "snippet average.py --candidate fixed.py --cases cases.json"],
    define: withSnippetFlags,
    load: async () => (await import("./commands/snippet.ts")).snippetAction,
  },
  {
    name: "check",
    group: groups.judging,
    summary: "run the tests and contracts as they stand",
    examples: ["check", "check --install --json", 'check --test-cmd "make test"'],
    define: withRunFlags,
    load: async () => (await import("./commands/check.ts")).checkAction,
  },
  {
    name: "inspect",
    group: groups.judging,
    summary: "say how the project would be tested, and run nothing of it",
    examples: ["inspect", "inspect https://github.com/acme/app@v1.2.0"],
    define: (command) =>
      command
        .option(...flags.targetCommit)
        .option(...flags.runner)
        .option(...flags.python)
        .option(...flags.downloadTimeout)
        .option(...flags.maxDownloadBytes)
        .option(...flags.json)
        .argument(...projectArgument)
        .option("--sealed <path>", "tests to leave out of the answer")
        .option("--max-files <n>", "the most files to list (default: 200)", number),
    load: async () => (await import("./commands/inspect.ts")).inspectAction,
  },
  {
    name: "receipt",
    group: groups.judging,
    summary: "check, replay or print a run's signed evidence",
    examples: ["receipt verify run", "receipt html run"],
    subcommands: receiptCommands,
  },
  {
    name: "demo",
    group: groups.starting,
    summary: "run the bundled examples, with no key",
    examples: ["demo", "demo calculator"],
    define: (command) => command.argument("[name]", "retry, discount, calculator or bookings").option(...flags.json),
    load: async () => (await import("./commands/demo.ts")).demoAction,
  },
  {
    name: "doctor",
    group: groups.starting,
    summary: "say what works on this machine, and how to fix what does not",
    examples: ["doctor", "doctor --sandbox container --image python:3.15"],
    define: (command) =>
      command
        .option(...flags.python)
        .option(...flags.sandbox)
        .option(...flags.image)
        .option(...flags.json)
        .argument(...folderArgument),
    load: async () => (await import("./commands/doctor.ts")).doctorAction,
  },
  {
    name: "init",
    group: groups.starting,
    summary: "write a .repair-policy.json to start from, or set up an agent",
    examples: ["init", "init --agent claude --hook"],
    define: (command) =>
      command
        .argument(...folderArgument)
        .option("--agent <name>", "claude, codex, gemini or cursor: add the MCP server and the skill to its settings")
        .option("--hook", 'also add the hook that sends the agent back when its "done" is rejected')
        .option(...flags.json),
    load: async () => (await import("./commands/init.ts")).initAction,
  },
  {
    name: "mcp",
    group: groups.serving,
    summary: "serve the tools to an agent, over stdio or HTTP",
    examples: ["mcp", "mcp --http --allow-repo 'https://github.com/acme/*'"],
    define: withMcpFlags,
    load: async () => (await import("./commands/mcp.ts")).mcpAction,
  },
  {
    name: "serve",
    group: groups.serving,
    summary: "serve the HTTP API and the web page",
    examples: [
      "serve --allow-repo 'https://github.com/acme/*'",
      "serve --redis redis://localhost --tenants tenants.json",
    ],
    define: withServeFlags,
    load: async () => (await import("./commands/serve.ts")).serveAction,
  },
  {
    name: "worker",
    group: groups.serving,
    summary: "run the jobs of servers that use Redis",
    examples: ["worker --redis redis://localhost --allow-repo 'https://github.com/acme/*'"],
    define: withWorkerFlags,
    load: async () => (await import("./commands/worker.ts")).workerAction,
  },
  {
    name: "hook",
    group: groups.serving,
    summary: "judge an agent's task; init --agent NAME --hook sets it up",
    examples: ["hook start --agent codex", "hook stop --agent codex"],
    define: withHookFlags,
    load: async () => (await import("./commands/hook.ts")).hookAction,
  },
  {
    name: "github-action",
    summary: "the entry point of action.yml",
    examples: [],
    define: (command) => command.option(...flags.allowUnproven),
    load: async () => (await import("./commands/github-action.ts")).githubAction,
  },
];
