import { Command } from "commander";
import { list, number, withRepairFlags, withRunFlags, withStandingFlags } from "./flags.ts";
import { withActionsFlags } from "./github-flags.ts";

function withGrantFlags(command: Command): Command {
  return command
    .optionsGroup("What callers may do:")
    .option("--allow-repo <url>", "a repository that may be run, or URL/* for an owner's (repeatable)", list)
    .option("--snippet-timeout <seconds>", "for one run of a snippet (default: 10)", number)
    .option("--one-at-a-time", "run one snippet at a time, in little memory");
}

function withListenFlags(command: Command, port: number): Command {
  return command
    .optionsGroup("HTTP:")
    .option("--host <address>", "to listen on (default: 127.0.0.1)")
    .option("--port <n>", `to listen on (default: ${port})`, number)
    .option("--token-file <file>", "the bearer token (default: PATCHWARDEN_TOKEN, else one made on first start)")
    .option("--allow-host <name>", "a Host to accept beside loopback (repeatable)", list)
    .option("--allow-origin <name>", "an Origin's host to accept beside loopback (repeatable)", list);
}

function withJobFlags(command: Command): Command {
  command
    .optionsGroup("Jobs:")
    .option("--job-workers <n>", "jobs at once (default: 2)", number)
    .option("--max-queued <n>", "jobs that may wait (default: 32)", number)
    .option("--rate-limit <n>", "new jobs a minute (default: 120)", number)
    .option("--job-timeout <seconds>", "for one job (default: 1800)", number)
    .option("--job-expiry <seconds>", "for which a job and its artifacts are kept (default: 86400)", number);
  return withStandingFlags(withActionsFlags(command), withRunFlags(withRepairFlags(new Command())));
}

export function withMcpFlags(command: Command): Command {
  withGrantFlags(command)
    .option("--toolset <name>", "local, snippet, platform or all (default: local; platform with --http)")
    .option("--root <dir>", "a folder whose projects may be run (repeatable; default: this repository)", list)
    .option("--wait <seconds>", "before a call answers with a job to poll (default: 40)", number);
  withListenFlags(command, 8765).option("--http", "serve /mcp and /sse in place of standard input and output");
  return withJobFlags(command);
}

export function withWorkerFlags(command: Command): Command {
  withGrantFlags(command)
    .option("--allow-uploads", "also run projects that callers send as archives")
    .optionsGroup("Many machines:")
    .option("--redis <url>", "keep jobs in this Redis or Valkey (default: PATCHWARDEN_REDIS)")
    .option("--queue <name>", "servers and workers of one name share their jobs");
  return withJobFlags(command);
}

export function withServeFlags(command: Command): Command {
  withListenFlags(command, 8080)
    .option("--tenants <file>", "a JSON file with each tenant's token and limits")
    .option("--public-url <url>", "the address by which callers reach the server, behind a proxy");
  return withWorkerFlags(command);
}

export function withHookFlags(command: Command): Command {
  command.argument("<event>", "start or stop").option("--agent <name>", "claude (default), codex, gemini or cursor");
  return withStandingFlags(command, withRunFlags(new Command()), ["--base", "--target-commit"]);
}
