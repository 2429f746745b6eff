import fs = require("node:fs");
import path = require("node:path");
import url = require("node:url");

import type { Report, ShimRequest } from "../../protocol.ts" with { "resolution-mode": "import" };

interface Request extends ShimRequest {
  /** The project's folder, from the current one. */
  readonly root: string;
  readonly file: string;
  /** For each watched file, where an installed copy of it lies. */
  readonly copies: Readonly<Record<string, readonly string[]>>;
}

// Taken now, because tests mock these.
const { writeSync } = fs;
const { stringify } = JSON;
const { from: toBuffer } = Buffer;
const { resolve } = path;
const { fileURLToPath } = url;

const { token, ...request }: Request = JSON.parse(fs.readFileSync(0, "utf8"));
const root = resolve(request.root);
for (const [file, content] of Object.entries(request.edits ?? {}))
  fs.writeFileSync(resolve(root, file), toBuffer(content, "base64"));
const watched = new Map(Object.entries(request.watched).map(([file, lines]) => [file, new Set(lines)]));
const harness = new Set([request.file, ...request.harness]);

/** Synchronous, so that a report is out before the next test can hang or crash. */
function send(report: Report): void {
  const line = toBuffer(`${token} ${stringify(report)}\n`);
  for (let sent = 0; sent < line.length; ) sent += writeSync(3, line, sent);
}

/** The path of a file or `file:` URL relative to the project, if it lies there. */
function relativePath(file: string): string | undefined {
  if (file.startsWith("node:") || file === "") return undefined;
  const absolute = file.startsWith("file:") ? fileURLToPath(file) : resolve(file);
  return absolute.startsWith(`${root}/`) ? absolute.slice(root.length + 1) : undefined;
}

function projectPath(file: string): string | undefined {
  const relative = relativePath(file);
  return relative?.includes("node_modules/") ? undefined : relative;
}

export = { request, root, watched, harness, send, relativePath, projectPath };
