#!/usr/bin/env node
import { version } from "../support/version.ts";

const args = process.argv.slice(2);
if (args.length === 1 && args[0] === "--version") {
  console.log(version);
} else if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(
    `patchwarden needs Node 26 or later, and this is ${process.version}. To test a project with this one, name it in PATCHWARDEN_NODE.`,
  );
  process.exitCode = 2;
} else {
  const { runProgram } = await import("./program.ts");
  process.exitCode = await runProgram(args);
}
