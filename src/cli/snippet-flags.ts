import type { Command } from "commander";
import { flags, number, withRepairFlags } from "./flags.ts";

export function withSnippetFlags(command: Command): Command {
  command
    .argument("[file]", "a .py file or a notebook, or - for standard input", "-")
    .option("--candidate <file>", "the whole program with a fix, to judge (default: look for a fix)")
    .option("--cases <file>", 'JSON: [{"name": ..., "stdin": ..., "expected_stdout": ...}]')
    .option("--error <text>", "the error that you saw, or what is wrong in words");
  return withRepairFlags(command, "write a verified fix into the file")
    .optionsGroup("Environment and limits:")
    .option("--sandbox <kind>", "bubblewrap, none for Node's permission model alone, or auto (default)")
    .option("--one-at-a-time", "use one small interpreter process, for a host with 256 MB")
    .option("--timeout <seconds>", "for one run of one case (default: 10)", number)
    .option(...flags.maxWallSeconds)
    .optionsGroup("Output:")
    .option(...flags.out)
    .option(...flags.json);
}
