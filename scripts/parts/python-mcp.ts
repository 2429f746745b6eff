import { ensureVirtualenv } from "../setup.ts";

/** A client that shares no code with our server's SDK. */
export function ensurePythonMcp(): Promise<string | undefined> {
  return ensureVirtualenv("python-mcp", ["mcp>=2,<3"]);
}
