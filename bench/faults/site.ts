import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { problemsWith } from "../../src/evidence/attestation.ts";
import { readPublicKey } from "../../src/evidence/keys.ts";
import type { RunResult } from "../../src/evidence/result.ts";
import { formatPatch } from "../../src/patch/format.ts";
import { unique } from "../../src/support/collections.ts";
import { foldersAbove, isFile, packageRoot, realPath } from "../../src/support/places.ts";
import { withText } from "../../src/target/snapshot.ts";
import type { Project, Texts } from "./project.ts";

export const places = ["repository", "state", "temporary", "out"] as const;
export type Place = (typeof places)[number];

export interface Conditions {
  /** Gets a small file system of its own. */
  readonly small?: Place;
  /** Root runs the CLI as `daemon`. Anybody else is an ordinary user already. */
  readonly ordinary?: boolean;
}

export interface Ended {
  readonly code: number | null;
  readonly stderr: string;
  /** `undefined` where no whole JSON was printed. */
  readonly result: RunResult | undefined;
}

export const isRoot: boolean = process.getuid?.() === 0;

/** One user's project and folders, all at paths with spaces and accents, and the built CLI run on them. */
export class Site {
  readonly top = realPath(mkdtempSync(join(tmpdir(), "pw-site-")));
  readonly project: Project;
  readonly patch = join(this.top, "proposals", "fix.patch");
  #cli = join(packageRoot, "dist/cli/main.js");
  #node = process.execPath;
  #wrapper: string[] = [];
  #holder: ChildProcess | undefined;
  #isLent = false;

  private constructor(project: Project) {
    this.project = project;
  }

  /** The site is gone once `use` is done. */
  static async with<T>(project: Project, conditions: Conditions, use: (site: Site) => Promise<T>): Promise<T> {
    const site = new Site(project);
    try {
      await site.#setUp(conditions);
      return await use(site);
    } finally {
      site.#holder?.kill("SIGKILL");
      execFileSync("chmod", ["-R", "u+rwX", site.top]);
      rmSync(site.top, { recursive: true });
    }
  }

  /** As the CLI knows it. */
  path(place: Place): string {
    return join(this.top, `${place} déjà vu`);
  }

  /** A path of the CLI's, from outside its mount namespace. */
  reach(path: string): string {
    return join(this.#holder ? `/proc/${this.#holder.pid}/root` : "", path);
  }

  seen(place: Place, ...below: string[]): string {
    return this.reach(join(this.path(place), ...below));
  }

  /** Puts the project back as it was, and empties `--out`. */
  reset(): void {
    for (const place of ["repository", "out"] as const) this.empty(place);
    writeTexts(this.seen("repository"), this.project.old);
    if (this.#isLent) execFileSync("chown", ["-R", "1:1", ...places.map((place) => this.seen(place))]);
  }

  empty(place: Place): void {
    for (const name of readdirSync(this.seen(place))) rmSync(this.seen(place, name), { recursive: true });
  }

  get repair(): string[] {
    return ["repair", "--apply", "--proposals", dirname(this.patch)];
  }

  /** `cap` is a command that starts the rest of its line. */
  start(args: readonly string[], { cap = [] as string[], env = {} } = {}): { pid: number; ended: Promise<Ended> } {
    const own = [...args, this.path("repository"), ...this.project.flags, "--json"];
    const [program = "", ...rest] = [...this.#wrapper, ...cap, this.#node, this.#cli, ...own];
    const folders = { XDG_STATE_HOME: this.path("state"), TMPDIR: this.path("temporary") };
    const { PATH, PATCHWARDEN_CONTAINER } = process.env;
    // In a process group of its own, as a shell would start it.
    const child = spawn(program, rest, {
      env: { PATH, PATCHWARDEN_CONTAINER, HOME: join(this.top, "home"), ...folders, ...env },
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]).then(
      ([[code], stdout, stderr]) => ({
        code,
        stderr,
        result: stdout.endsWith("\n}\n") ? JSON.parse(stdout) : undefined,
      }),
    );
    return { pid: child.pid ?? Number.NaN, ended };
  }

  run(...args: string[]): Promise<Ended> {
    return this.start(args).ended;
  }

  /** A stray file or an empty folder makes it `mixed`. */
  tree(): "old" | "fixed" | "mixed" {
    const found = readdirSync(this.seen("repository"), { recursive: true, encoding: "utf8" }).map((path) => {
      const place = this.seen("repository", path);
      return [path, isFile(place) ? readFileSync(place, "utf8") : null];
    });
    const is = (texts: Texts): boolean => {
      const folders = Object.keys(texts).flatMap(foldersAbove);
      const wanted = { ...texts, ...Object.fromEntries(folders.map((folder) => [folder, null])) };
      return isDeepStrictEqual(Object.fromEntries(found), wanted);
    };
    return is(this.project.old) ? "old" : is(this.project.fixed) ? "fixed" : "mixed";
  }

  /** Whether `receipt verify` passes the folder. */
  isSigned(folder: string): boolean {
    const key = this.seen("state", "patchwarden/keys/signing.pub");
    return existsSync(key) && problemsWith(folder, readPublicKey(key)).length === 0;
  }

  /** Those of the promises that do not hold, and any process, mount or temporary file that is left. */
  async broken(promises: Readonly<Record<string, boolean>>): Promise<string[]> {
    // A killed run's processes get a while to notice.
    for (let tries = 0; tries < 600 && this.#processes().length > 0; tries++) await setTimeout(50);
    const inState = readdirSync(this.seen("state"), { recursive: true, encoding: "utf8" });
    return [
      ...Object.keys(promises).filter((name) => !promises[name]),
      ...this.#processes(),
      ...readdirSync(this.seen("temporary")),
      ...inState.filter((path) => /\/applying\/|\/keys\/(?!signing\.(key|pub)$)/.test(path)),
    ];
  }

  /** Those that name the site, or have any of it mounted. A mount lasts only as long as some process has it. */
  #processes(): string[] {
    const read = (pid: string, file: string): string => {
      try {
        return readFileSync(`/proc/${pid}/${file}`, "utf8");
      } catch {
        return "";
      }
    };
    const others = readdirSync("/proc").filter((name) => /^\d+$/.test(name) && Number(name) !== this.#holder?.pid);
    return others
      .filter((pid) => ["cmdline", "environ", "mountinfo"].some((file) => read(pid, file).includes(basename(this.top))))
      .map((pid) => `process ${pid}: ${read(pid, "cmdline").slice(0, 80)}`);
  }

  async #setUp({ small, ordinary }: Conditions): Promise<void> {
    const { old, fixed } = this.project;
    execFileSync("chmod", ["755", this.top]);
    for (const place of places) mkdirSync(this.path(place));
    writeTexts(this.top, { "proposals/fix.patch": patchBetween(old, fixed), "kit/.keep": "", node: "" });
    this.#isLent = isRoot && ordinary === true;
    const mounts = small ? [["-t", "tmpfs", "-o", "size=4m,nr_inodes=512", "tmpfs", this.path(small)]] : [];
    if (this.#isLent) {
      // Both may lie in root's home.
      mounts.push(["--bind", packageRoot, join(this.top, "kit")], ["--bind", this.#node, join(this.top, "node")]);
      [this.#cli, this.#node] = [join(this.top, "kit/dist/cli/main.js"), join(this.top, "node")];
    }
    if (mounts.length > 0) await this.#mount(mounts);
    if (this.#isLent) this.#wrapper.push("setpriv", "--reuid=1", "--regid=1", "--clear-groups");
    this.reset();
  }

  /** In a namespace that ends with the process that holds it, and that one ends with us. */
  async #mount(mounts: readonly string[][]): Promise<void> {
    const holder = spawn("unshare", [isRoot ? "-m" : "-Urm", "sh", "-c", "echo; read -r _"]);
    this.#holder = holder;
    await once(holder.stdout, "data");
    const enter = ["-t", `${holder.pid}`, "-m", ...(isRoot ? [] : ["-U", "--preserve-credentials"])];
    this.#wrapper = ["nsenter", ...enter];
    for (const mount of mounts) execFileSync("nsenter", [...enter, "mount", ...mount]);
  }
}

export function writeTexts(folder: string, texts: Texts): void {
  for (const [path, content] of Object.entries(texts)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export function patchBetween(old: Texts, fixed: Texts): string {
  const stateOf = (content?: string): ReturnType<typeof withText> | undefined =>
    content === undefined ? undefined : withText(undefined, content);
  const paths = unique([...Object.keys(old), ...Object.keys(fixed)]).filter((path) => old[path] !== fixed[path]);
  return formatPatch(
    paths.map((path) => ({ path, before: stateOf(old[path]), after: stateOf(fixed[path]) })),
  ).toString();
}

/** What a run said, in a line. */
export function saidBy({ code, result, stderr }: Ended): string {
  const reasons = result?.reasons.map((reason) => `[${reason.code}] ${reason.message}`);
  return `exit ${code}: ${reasons ? [...reasons, ...(result?.notes ?? [])].join(" ") : stderr}`;
}
