import fs = require("node:fs");
import path = require("node:path");
import url = require("node:url");

import type { ChildProcess } from "node:child_process";
import type { Report, ShimRequest } from "../../protocol.ts" with { "resolution-mode": "import" };

interface Request extends ShimRequest {
  /** The project's folder, from the current one. */
  readonly root: string;
  /** The one file that the process runs, where it runs only one. */
  readonly file?: string;
  /** Where a process has another use for descriptor 3. */
  readonly descriptor?: number;
  /** Whether the runner's own process has passed the request on to this one. */
  readonly isHandedOver?: true;
  /** Whether to run the selected files even where the project's settings would not collect them. */
  readonly forceFiles?: boolean;
  /** A folder for what the runner has compiled, from the project's. */
  readonly cache?: string;
  /** For each watched file, where an installed copy of it lies. */
  readonly copies: Readonly<Record<string, readonly string[]>>;
}

// Taken now, because tests mock these.
const { writeSync } = fs;
const { stringify } = JSON;
const { from: toBuffer } = Buffer;
const { resolve } = path;
const { fileURLToPath } = url;

// Node would hold a busy test's output in memory, where no limit on output sees it and no log has it.
for (const stream of [process.stdout, process.stderr]) Object(stream)._handle?.setBlocking?.(true);

const { token, ...request }: Request = JSON.parse(fs.readFileSync(0, "utf8"));
const root = resolve(request.root);
for (const [file, content] of Object.entries(request.edits ?? {}))
  fs.writeFileSync(resolve(root, file), toBuffer(content, "base64"));
const watched = new Map(Object.entries(request.watched).map(([file, lines]) => [file, new Set(lines)]));
const harness = new Set([request.file ?? [], request.harness].flat());

/** Synchronous, so that a report is out before the next test can hang or crash. */
function send(report: Report): void {
  const line = toBuffer(`${token} ${stringify(report)}\n`);
  for (let sent = 0; sent < line.length;) sent += writeSync(request.descriptor ?? 3, line, sent);
}

/** Passes the request on to a child that loads a shim, and that has the channel as `descriptor`. */
function handOver(child: ChildProcess, descriptor: number): void {
  child.stdin?.end(stringify({ ...request, token, root, descriptor, edits: undefined, isHandedOver: true }));
}

/** Of a file or a `file:` URL. */
function absolutePath(file: string | undefined): string | undefined {
  if (!file || /^(node|data):/.test(file)) return undefined;
  return file.startsWith("file:///") ? fileURLToPath(file) : resolve(file);
}

/** The same, relative to the project, if it lies there. */
function relativePath(file: string | undefined): string | undefined {
  const absolute = absolutePath(file);
  return absolute?.startsWith(`${root}/`) ? absolute.slice(root.length + 1) : undefined;
}

function projectPath(file: string | undefined): string | undefined {
  const relative = relativePath(file);
  return relative?.includes("node_modules/") ? undefined : relative;
}

/** Tells of files that the runner's settings have it load around the tests. `javascript/rules.ts` looks for these. */
function noteSetUp(files: readonly string[]): void {
  for (const path of files.flatMap((file) => projectPath(file) ?? [])) send({ type: "read", path, by: "" });
}

export = { noteSetUp, request, root, watched, harness, send, handOver, absolutePath, relativePath, projectPath };
