import { execFile, execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { findProgram } from "../../src/support/places.ts";
import { ordinaryUser } from "../sandbox/callers.ts";
import { writeFiles } from "../support/project.ts";

/** An ordinary user with an empty home outside the checkout, who has Node, npm and the system's programs. */
export class Stranger {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "pw-stranger-")));
  readonly app = join(this.home, "app");
  readonly bin = join(this.app, "node_modules/.bin/patchwarden");

  /** The programs are copied, since ours may lie where only we can read. */
  constructor() {
    cpSync(resolve(realpathSync(findProgram("npm")), "../.."), join(this.home, "npm"), { recursive: true });
    cpSync(realpathSync(process.execPath), join(this.home, "node/bin/node"));
    symlinkSync(join(this.home, "npm/bin/npm-cli.js"), join(this.home, "node/bin/npm"));
    mkdirSync(this.app);
    this.own(this.home);
  }

  own(path: string): void {
    const { uid, gid } = ordinaryUser.ids;
    if (uid) execFileSync("chown", ["-Rh", `${uid}:${gid}`, path]);
  }

  /** A folder of theirs, with these files and a copy of `source`. */
  folder(files = {}, source = undefined): string {
    const folder = mkdtempSync(join(this.home, "project-"));
    if (source) cpSync(source, folder, { recursive: true });
    writeFiles(folder, files);
    this.own(folder);
    return folder;
  }

  /** For `spawn`. Of our variables they get only those that find and trust the package registry. */
  as(cwd = this.app) {
    const kept = Object.entries(process.env).filter(([name]) =>
      /CERT|_proxy$|^npm_config_(registry|cafile)$/i.test(name),
    );
    const env = { ...Object.fromEntries(kept), HOME: this.home, PATH: `${join(this.home, "node/bin")}:/usr/bin:/bin` };
    return { ...ordinaryUser.ids, cwd, env };
  }

  run([program, ...args]: string[], cwd = this.app) {
    return new Promise((resolve) =>
      execFile(program, args, this.as(cwd), (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ),
    );
  }

  leave(): void {
    rmSync(this.home, { recursive: true, force: true });
  }
}
