import { Command, CommanderError } from "commander";
import { messageOf, SetupError } from "../support/errors.ts";
import { version } from "../support/version.ts";
import type { Action } from "./action.ts";
import { number, withRepairFlags, withRunFlags } from "./flags.ts";
import { withPublishFlags } from "./github-flags.ts";
import { printFailure } from "./output.ts";
import { withHookFlags, withMcpFlags, withServeFlags, withWorkerFlags } from "./server-flags.ts";
import { withSnippetFlags } from "./snippet-flags.ts";

/** Each command loads only what it needs. */
const actions = {
  verify: async () => (await import("./commands/verify.ts")).verifyAction,
  repair: async () => (await import("./commands/repair.ts")).repairAction,
  check: async () => (await import("./commands/check.ts")).checkAction,
  inspect: async () => (await import("./commands/inspect.ts")).inspectAction,
  snippet: async () => (await import("./commands/snippet.ts")).snippetAction,
  init: async () => (await import("./commands/init.ts")).initAction,
  doctor: async () => (await import("./commands/doctor.ts")).doctorAction,
  demo: async () => (await import("./commands/demo.ts")).demoAction,
  mcp: async () => (await import("./commands/mcp.ts")).mcpAction,
  serve: async () => (await import("./commands/serve.ts")).serveAction,
  worker: async () => (await import("./commands/worker.ts")).workerAction,
  hook: async () => (await import("./commands/hook.ts")).hookAction,
  githubAction: async () => (await import("./commands/github-action.ts")).githubAction,
  receiptVerify: async () => (await import("./commands/receipt.ts")).receiptVerifyAction,
  receiptShow: async () => (await import("./commands/receipt.ts")).receiptShowAction,
  receiptHtml: async () => (await import("./commands/receipt.ts")).receiptHtmlAction,
  receiptReplay: async () => (await import("./commands/replay.ts")).receiptReplayAction,
} satisfies Record<string, () => Promise<Action>>;

/** Answers with the exit code. */
export async function runProgram(args: readonly string[]): Promise<number> {
  let exitCode = 0;
  const program = defineProgram((name) => async (argument, flags) => {
    const action = await actions[name]();
    exitCode = await action(argument, flags);
  });
  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    const { code, message } = failureOf(error);
    printFailure(code, message, args.includes("--json"));
    // An agent takes a hook's 2 as an order to go on, and would never stop.
    return args[0] === "hook" ? 1 : 2;
  }
}

function failureOf(error: unknown): { code: string; message: string } {
  if (error instanceof SetupError) return error;
  if (!(error instanceof CommanderError)) return { code: "internal_error", message: messageOf(error) };
  const said = error.code === "commander.help" ? "Name a command" : error.message.replace(/^error: /, "");
  return { code: "usage_error", message: `${said.replace("\n", " ").replace(/\.$/, "")}. See --help.` };
}

type Handler = (name: keyof typeof actions) => (argument: string, flags: Record<string, unknown>) => Promise<void>;

function defineProgram(action: Handler): Command {
  const program = new Command("patchwarden")
    .description("Turns failing tests into a proven fix.")
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  const examples = (...lines: string[]): string =>
    `\nExamples:\n${lines.map((line) => `  patchwarden ${line}`).join("\n")}`;
  const json = ["--json", "print one JSON object on stdout"] as const;
  const key = ["--key <file>", "the trusted public key (default: your own)"] as const;

  const verify = program.command("verify").description("judge whether a patch really fixes the failing tests");
  withRunFlags(
    verify.option("--patch <file>", "a diff, or - for standard input (default: the working tree against --base)"),
  )
    .option("--allow-unproven", "exit 0 where nothing got worse but no fix was shown")
    .addHelpText("after", examples("verify --patch fix.patch", "verify --base main --json"))
    .action(action("verify"));
  const repair = program.command("repair").description("ask for patches until one really fixes the failing tests");
  withPublishFlags(withRunFlags(withRepairFlags(repair)))
    .addHelpText(
      "after",
      examples(
        "repair --provider claude --samples 3",
        "repair --proposals ./patches --samples 10 --apply",
        "repair --pr",
      ),
    )
    .action(action("repair"));
  withRunFlags(program.command("check").description("run the tests and contracts as they stand")).action(
    action("check"),
  );
  program
    .command("inspect")
    .description("say how the project would be tested and what it asks for, and run nothing of it")
    .argument("[repo]", "the project's folder, or a git URL or URL@REF", ".")
    .option("--target-commit <sha>", "refuse unless HEAD is this commit and the tree is clean")
    .option("--sealed <path>", "tests to leave out of the answer")
    .option("--runner <name>", "the one runner to ask")
    .option("--python <path>", "the interpreter")
    .option("--max-files <n>", "the most files to list (default: 200)", number)
    .option("--download-timeout <seconds>", "for fetching a URL (default: 600)", number)
    .option("--max-download-bytes <n>", "that a URL's history and files may take (default: 1 GiB)", number)
    .option(...json)
    .action(action("inspect"));
  withSnippetFlags(program.command("snippet").description("explain and fix a Python file or notebook, with no Python"))
    .addHelpText("after", examples("snippet average.py", "snippet average.py --candidate fixed.py --cases cases.json"))
    .action(action("snippet"));
  program
    .command("init")
    .description("write a .repair-policy.json to start from, or set up an agent")
    .argument("[repo]", "the project's folder", ".")
    .option("--agent <name>", "claude, codex, gemini or cursor: add the MCP server and the skill to its settings")
    .option("--hook", 'also add the hook that sends the agent back when its "done" is rejected')
    .option(...json)
    .action(action("init"));
  program
    .command("doctor")
    .description("say what works on this machine, and how to fix what does not")
    .argument("[repo]", "the project's folder", ".")
    .option("--python <path>", "the interpreter to try")
    .option("--sandbox <kind>", "the sandbox to try (default: auto)")
    .option("--image <name>", "the container image to try")
    .option(...json)
    .action(action("doctor"));
  program
    .command("demo")
    .description("run the bundled examples, with no key and no network")
    .argument("[name]", "retry, discount, calculator or bookings")
    .option(...json)
    .action(action("demo"));

  withMcpFlags(program.command("mcp").description("serve the tools to an agent, over stdio or HTTP"))
    .addHelpText("after", examples("mcp", "mcp --http --allow-repo 'https://github.com/acme/*'"))
    .action((flags) => action("mcp")("", flags));
  withServeFlags(program.command("serve").description("serve the HTTP API and the web page"))
    .addHelpText(
      "after",
      examples(
        "serve --allow-repo 'https://github.com/acme/*'",
        "serve --redis redis://localhost --tenants tenants.json",
      ),
    )
    .action((flags) => action("serve")("", flags));
  withWorkerFlags(program.command("worker").description("run the jobs of servers that use Redis"))
    .addHelpText("after", examples("worker --redis redis://localhost --allow-repo 'https://github.com/acme/*'"))
    .action((flags) => action("worker")("", flags));
  withHookFlags(
    program.command("hook").description("judge an agent's task; init --agent NAME --hook sets it up"),
  ).action(action("hook"));
  program
    .command("github-action", { hidden: true })
    .description("the entry point of action.yml")
    .option("--allow-unproven", "pass a pull request in which nothing got worse but no fix was shown")
    .action((flags) => action("githubAction")("", flags));

  const receipt = program.command("receipt").description("check, replay or print a run's signed evidence");
  const onFolder = (name: string, description: string): Command =>
    receipt
      .command(name)
      .description(description)
      .argument("<dir>", "the run's folder")
      .option(...json);
  onFolder("verify", "check the signature and every file, offline")
    .option(...key)
    .action(action("receiptVerify"));
  onFolder("show", "print the receipt").action(action("receiptShow"));
  onFolder("html", "write the run as one self-contained web page")
    .option("--out <file>", "the file to write (default: patchwarden-RUN_ID.html)")
    .option("--withhold-sealed", "leave out the sealed tests' names, results and logs")
    .action(action("receiptHtml"));
  onFolder("replay", "judge the recorded patch again, and compare")
    .option(...key)
    .option("--repo <repo>", "where the project is now: a folder or a git URL")
    .option("--sealed <path>", "where the sealed tests are now")
    .option("--python <path>", "the interpreter")
    .option("--sandbox <kind>", "auto (default), bubblewrap, container, or none on a disposable host")
    .option("--image <name>", "run in a container, with this image's toolchains")
    .option("--out <dir>", "a folder for the new evidence")
    .action(action("receiptReplay"));
  return program;
}
