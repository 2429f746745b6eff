import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram } from "../../src/support/places.ts";
import { ensureProgram, succeeds } from "../setup.ts";

const image = "localhost/patchwarden-test:1";

/** Podman with runc, and an image of BusyBox alone that is made here. Answers with the image's name. */
export async function ensureContainer(): Promise<string | undefined> {
  for (const name of ["runc", "podman", "busybox"]) if (!(await ensureProgram(name, name))) return undefined;
  if (!(await succeeds("podman", ["image", "exists", image]))) await importBusyBox(findProgram("busybox") ?? "");
  const doctor = ["dist/cli/main.js", "doctor", "examples/calculator/project", "--image", image];
  return (await succeeds("env", ["PATCHWARDEN_CONTAINER=podman:runc", process.execPath, ...doctor]))
    ? image
    : undefined;
}

async function importBusyBox(program: string): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "pw-image-"));
  try {
    const gather = `chmod 755 .; mkdir bin; cp "$0" bin; ldd "$0" | grep -o '/[^ ]*' | xargs -r cp -L --parents -t .`;
    execFileSync("sh", ["-c", gather, program], { cwd: folder, stdio: "ignore" });
    for (const name of execFileSync(program, ["--list"], { encoding: "utf8" }).trim().split("\n"))
      if (name !== "busybox") symlinkSync("busybox", join(folder, "bin", name));
    const settings = "--change 'ENV PATH=/bin' --change 'ENV FROM_IMAGE=yes' --change 'VOLUME /data'";
    await succeeds("sh", ["-c", `tar -cf - . | podman import ${settings} - ${image}`], { cwd: folder });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
