import { type Command, InvalidArgumentError } from "commander";

/** Ranges are the operation's to check; the door only turns text into a number. */
export function number(text: string): number {
  if (text.trim() === "" || Number.isNaN(Number(text))) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

export function list(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export const projectArgument = ["[repo]", "the project's folder, or a git URL or URL@REF", "."] as const;

/** Those that several commands take. */
export const flags = {
  targetCommit: ["--target-commit <sha>", "refuse unless HEAD is this commit and the tree is clean"],
  runner: ["--runner <name>", "such as pytest, vitest or jest (default: each that the project has)"],
  python: ["--python <path>", "the interpreter (default: the project's virtualenv, else python3)"],
  sandbox: ["--sandbox <kind>", "auto (default), bubblewrap, container, or none on a disposable host"],
  image: ["--image <name>", "run in a container, with this image's toolchains"],
  maxWallSeconds: ["--max-wall-seconds <seconds>", "for the whole command", number],
  downloadTimeout: ["--download-timeout <seconds>", "for fetching a URL (default: 600)", number],
  maxDownloadBytes: ["--max-download-bytes <n>", "that a URL's history and files may take (default: 1 GiB)", number],
  out: ["--out <dir>", "a new or empty folder for the evidence (default: in your state directory)"],
  json: ["--json", "print one JSON object, and nothing else, on stdout"],
  allowUnproven: ["--allow-unproven", "exit 0 where nothing got worse but no fix was shown"],
  key: ["--key <file>", "the trusted public key (default: your own)"],
} as const;

export function withRunFlags(command: Command): Command {
  return command
    .argument(...projectArgument)
    .optionsGroup("What to judge against:")
    .option("--base <rev>", "the revision to take as the base")
    .option(...flags.targetCommit)
    .option(
      "--must-pass <id>",
      "a failing test, class or file that counts; the others may go on failing (repeatable)",
      list,
    )
    .option("--allow-path <path>", "narrow the editable paths to this path or glob (repeatable)", list)
    .option("--sealed <path>", "tests that no proposer sees: a folder, a test file or a script")
    .option("--public-test <file>", "a script to judge by its exit code, for a project with no framework")
    .option("--test-cmd <command>", "run this in place of a known runner; judged by --junit, its TAP, or its exit code")
    .option("--junit <path>", "the JUnit XML that --test-cmd writes: a file, a folder or a glob")
    .option("--artifact <path>", "the file that a candidate must deliver; a sealed script is given its path")
    .option("--issue <text>", "what is wrong, in words")
    .optionsGroup("Environment:")
    .option(...flags.runner)
    .option("--install", "install the project's dependencies, in the sandbox (default for a URL)")
    .option("--no-install", "use the packages that are there, even for a URL")
    .option("--allow-dependency <name>", "a package that a patch may add, or take from a new source (repeatable)", list)
    .option(...flags.python)
    .option(...flags.sandbox)
    .option(...flags.image)
    .option("--cold", "take no short cut: fresh processes, and the whole suite for every candidate")
    .optionsGroup("Limits:")
    .option("--timeout <seconds>", "for one test run (default: from the base's duration)", number)
    .option(...flags.maxWallSeconds)
    .option(...flags.downloadTimeout)
    .option(...flags.maxDownloadBytes)
    .option("--max-candidate-bytes <n>", "that one candidate may change", number)
    .option("--max-total-candidate-bytes <n>", "that all candidates may change", number)
    .option("--max-output-bytes <n>", "that one run may print", number)
    .option("--max-memory-bytes <n>", "that one run may use", number)
    .option("--max-processes <n>", "that one run may have at once", number)
    .option("--max-disk-bytes <n>", "that one run may write", number)
    .optionsGroup("Output:")
    .option(...flags.out)
    .option("--issue-id <id>", "recorded in the receipt")
    .option(...flags.json);
}

export function withRepairFlags(command: Command, toApply = "write the winner into the working tree"): Command {
  return command
    .optionsGroup("Where patches come from:")
    .option(
      "--provider <name[:model]>",
      "claude, openai, search (no model), command or deterministic; several race (default: the one whose key is set, else search)",
      list,
    )
    .option("--agent <name[:model]>", "claude, codex, gemini or aider, in a sandboxed workspace; several race", list)
    .option("--model <id>", "the model, for one provider or agent")
    .option("--base-url <url>", "a Chat Completions server, such as llama.cpp, Ollama or vLLM")
    .option("--api-key-env <name>", "the variable that holds the key for --base-url (default: no key)")
    .option("--context-tokens <n>", "about how much a model is shown (default: 48000; 6000 with --base-url)", number)
    .option("--reply-tokens <n>", "the longest reply (default: 32000; 2000 with --base-url)", number)
    .option("--proposals <dir>", "replay each *.patch and *.json in this folder")
    .option("--model-cmd <command>", "a program that edits its sandboxed workspace; {index} is filled in")
    .option("--pass-env <name>", "a variable that the command or agent may see (repeatable)", list)
    .option("--pass-path <path>", "an outside path that the command or agent may read (repeatable)", list)
    .option("--proposer-timeout <seconds>", "for one command, or one request to a model (default: 600)", number)
    .optionsGroup("The search:")
    .option("--samples <n>", "candidates in a round (default: 1)", number)
    .option("--workers <n>", "candidates proposed, and judged, at once", number)
    .option("--max-attempts <n>", "rounds (default: the policy's, else 3)", number)
    .option("--budget-units <n>", "candidates in all", number)
    .option("--max-tokens <n>", "that all requests to models may use, in and out", number)
    .option("--max-cost <dollars>", "that they may cost; needs --price", number)
    .option(
      "--price <rates>",
      "[MODEL=]IN,OUT[,CACHE_READ[,CACHE_WRITE]], in dollars for a million tokens (repeatable)",
      list,
    )
    .option("--architecture-selection <file>", "a ceiling on samples, workers and budget")
    .option("--apply", toApply);
}

/** A server, a hook or the Action writes to no project, and has its own use for stdout. */
export function withStandingFlags(command: Command, donor: Command, alsoOmitted: readonly string[] = []): Command {
  const omitted = ["--out", "--json", "--apply", ...alsoOmitted];
  for (const option of donor.options) if (!omitted.includes(option.long ?? "")) command.addOption(option);
  return command;
}
