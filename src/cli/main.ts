#!/usr/bin/env node
import { version } from "../support/version.ts";

const args = process.argv.slice(2);
if (args.length === 1 && args[0] === "--version") {
  console.log(version);
} else {
  const { runProgram } = await import("./program.ts");
  process.exitCode = await runProgram(args);
}
