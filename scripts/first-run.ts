import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { packageRoot } from "../src/support/places.ts";

/** The environment of a shell in which `patchwarden` is the built CLI, and keeps its state below `home`. */
export function shellIn(home: string): NodeJS.ProcessEnv {
  mkdirSync(join(home, "bin"));
  symlinkSync(join(packageRoot, "dist/cli/main.js"), join(home, "bin/patchwarden"));
  const PATH = `${join(home, "bin")}${delimiter}${process.env.PATH}`;
  return { ...process.env, PATH, XDG_STATE_HOME: join(home, ".local/state"), NO_COLOR: undefined };
}

/** Types the README's first example into a shell, in a copy of the examples. Gives what a terminal would show of stdout. */
export async function playFirstRun(home: string): Promise<string> {
  const [, script] = /```sh\n(cd examples\/.*?)```/s.exec(readFileSync(join(packageRoot, "README.md"), "utf8")) ?? [];
  if (!script) throw new Error("README.md has no example that begins with `cd examples/`.");
  const cwd = join(home, "patchwarden");
  cpSync(join(packageRoot, "examples"), join(cwd, "examples"), { recursive: true });
  const typed = script
    .trim()
    .split("\n")
    .map((line) => line.replace(/ +#.*/, ""))
    .map((line) => `echo '$ ${line}'; ${line}${line.startsWith("cd ") ? "" : "; echo"}`);
  const env = { ...shellIn(home), FORCE_COLOR: "1" };
  const { stdout } = await promisify(execFile)("sh", ["-c", typed.join("\n")], { cwd, env });
  return stdout.replaceAll(home, "~").trimEnd();
}
