import { Command, CommanderError } from "commander";
import { messageOf, SetupError } from "../support/errors.ts";
import { explained } from "../support/storage.ts";
import { version } from "../support/version.ts";
import { type CommandSpec, commands, firstSteps, groups } from "./catalogue.ts";
import { printFailure } from "./output.ts";

/** Answers with the exit code. */
export async function runProgram(args: readonly string[]): Promise<number> {
  let exitCode = 0;
  const program = defineProgram(async (spec, argument, flags) => {
    const action = await spec.load?.();
    exitCode = (await action?.(argument, flags)) ?? 0;
  });
  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    const { code, message } = failureOf(explained(error));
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

type Run = (spec: CommandSpec, argument: string, flags: Record<string, unknown>) => Promise<void>;

export function defineProgram(run: Run): Command {
  const program = new Command("patchwarden")
    .description("Turns failing tests into a proven fix.")
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText("after", helpOn(firstSteps));
  for (const spec of commands) addCommand(program, spec, run);
  return program.commandsGroup(groups.starting).helpCommand("help [command]", "explain a command");
}

function addCommand(parent: Command, spec: CommandSpec, run: Run): void {
  const { name, summary, group, examples, define, load, subcommands = [] } = spec;
  const command = parent.command(name, { hidden: examples.length === 0 }).description(summary);
  if (group) command.helpGroup(group);
  if (examples.length > 0) command.addHelpText("after", helpOn(examples));
  define?.(command);
  if (load) command.action(() => run(spec, command.processedArgs[0], command.opts()));
  for (const subcommand of subcommands) addCommand(command, subcommand, run);
}

function helpOn(examples: readonly string[]): string {
  return `\nExamples:\n${examples.map((line) => `  patchwarden ${line}`).join("\n")}`;
}
