import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Execution } from "../../../sandbox/sandbox.ts";
import { fromToml, listAt, stringAt } from "../../manifests/data.ts";
import { formatRequirement, normalName, type Requirement } from "../../manifests/requirements.ts";
import { demand, failureOf, InstallError, succeeded } from "../failure.ts";
import type { Site } from "../installer.ts";
import { writeTexts } from "../site.ts";
import type { PythonTools } from "./uv.ts";
import type { Sdist } from "./wheel.ts";

export interface Order {
  readonly required: readonly Requirement[];
  /** Where one cannot be had, its version is set free, or else it is left out. */
  readonly wanted?: readonly Requirement[];
  /** A lockfile's versions, each of which is kept unless a requirement rules it out. */
  readonly locked?: readonly Requirement[];
  readonly constraints?: readonly Requirement[];
  readonly overrides?: readonly Requirement[];
  /** The project's own packages, of which no copy may be installed. */
  readonly own?: readonly string[];
  /** The packages that are being built with this environment's help. */
  readonly building?: readonly string[];
}

export interface Contents {
  readonly packages: string[];
  /** The names of the wanted packages that are not as asked, with what became of each. */
  readonly unmet: Record<string, "left out" | "at another version">;
}

/** Gives the folder that holds the wheel. */
type BuildWheel = (sdist: Sdist) => Promise<string>;

/** Settles on a version of each package, in `resolved.txt`, and sees that each has a wheel. */
export class Resolver {
  readonly #tools: PythonTools;
  readonly #site: Site;
  readonly #order: Order;
  readonly #build: BuildWheel;
  readonly #wheels: string[] = [];
  readonly #triedToBuild = new Set<string>();
  readonly #unmet: Contents["unmet"] = {};
  #wanted: readonly Requirement[];

  constructor(tools: PythonTools, site: Site, order: Order, build: BuildWheel) {
    this.#build = build;
    this.#tools = tools;
    this.#site = site;
    this.#order = order;
    this.#wanted = order.wanted ?? [];
  }

  /** Each turn builds a package for the first time or gives up part of a wish, so it ends. */
  async resolve(): Promise<Contents> {
    const doing = "resolve the Python dependencies";
    let buildFailure: InstallError | undefined;
    for (;;) {
      const execution = await this.#compile([]);
      if (succeeded(execution)) break;
      const failure = failureOf(execution, doing);
      if (!failure.isUnresolvable) throw failure;
      const { unbuilt, obstacle } = await this.#lookPastMissingWheels(execution);
      if (!obstacle) buildFailure = (await this.#buildWheels(unbuilt)) ?? buildFailure;
      else if (!this.#giveWay(obstacle.log)) throw buildFailure ?? failureOf(obstacle, doing);
    }
    const resolved = readFileSync(join(this.#site.work, "resolved.txt"), "utf8");
    const packages = [...resolved.matchAll(/^([\w.-]+)==(\S+)/gm)].map(([, name, version]) => `${name}@${version}`);
    return { packages, unmet: this.#unmet };
  }

  sources(): string[] {
    return ["--only-binary", ":all:", ...this.#wheels.flatMap((folder) => ["--find-links", folder])];
  }

  uv(args: readonly string[]): Promise<Execution> {
    const { uv, python, registry } = this.#tools;
    const { work } = this.#site;
    const step = { cwd: work, env: { UV_CACHE_DIR: join(work, "cache") }, readable: this.#wheels };
    const command = [uv.executable, ...args, "--keyring-provider", "disabled"];
    return this.#site.download({ ...step, command, toolchains: [python.toolchain, uv] }, registry);
  }

  /** uv is told that the packages in `unbuilt` need nothing, so that it picks their versions without running them. */
  #compile(unbuilt: readonly string[]): Promise<Execution> {
    const { required, locked = [], constraints = [], overrides = [], own = [] } = this.#order;
    const lines = (list: readonly Requirement[]): string => list.map((one) => `${formatRequirement(one)}\n`).join("");
    writeTexts(this.#site.work, {
      "asked.txt": lines([...required, ...this.#wanted]),
      "constraints.txt": lines(constraints.filter(({ name }) => !(name in this.#unmet))),
      "overrides.txt": lines([
        ...overrides,
        ...own.map((name) => ({ name, version: "", marker: "sys_platform == 'none'" })),
      ]),
      // uv prefers the versions that it finds in its output file.
      "resolved.txt": lines(locked),
      "uv.toml": unbuilt.map((name) => `[[dependency-metadata]]\nname = "${name}"\n`).join(""),
    });
    return this.uv([
      ...["pip", "compile", "asked.txt", "-c", "constraints.txt", "--overrides", "overrides.txt", "-o", "resolved.txt"],
      ...["--quiet", "--python", this.#tools.python.toolchain.executable, ...this.sources()],
      ...unbuilt.flatMap((name) => ["--no-binary", name]),
    ]);
  }

  /** The packages that would have to be built, and what would still stand in the way if they were. */
  async #lookPastMissingWheels(failed: Execution): Promise<{ unbuilt: string[]; obstacle?: Execution }> {
    const unbuilt: string[] = [];
    for (let last = failed; !succeeded(last); last = await this.#compile(unbuilt)) {
      const names = [...last.log.matchAll(/Wheels are required for `([\w.-]+)`/g)].map(([, name = ""]) =>
        normalName(name),
      );
      const name = names.find((one) => !this.#triedToBuild.has(one) && !unbuilt.includes(one));
      if (!name) return { unbuilt, obstacle: last };
      unbuilt.push(name);
    }
    return { unbuilt };
  }

  async #buildWheels(unbuilt: readonly string[]): Promise<InstallError | undefined> {
    let failure: InstallError | undefined;
    for (const name of unbuilt) this.#triedToBuild.add(name);
    for (const sdist of await this.#locate(unbuilt)) {
      try {
        this.#wheels.push(await this.#build(sdist));
      } catch (error) {
        if (!(error instanceof InstallError && error.isUnresolvable)) throw error;
        failure = error;
      }
    }
    return failure;
  }

  async #locate(names: readonly string[]): Promise<Sdist[]> {
    const { work } = this.#site;
    const command = ["pip", "compile", "resolved.txt", "--no-deps", "--quiet", "-o", "pylock.toml", ...this.sources()];
    const python = ["--python", this.#tools.python.toolchain.executable];
    demand(
      await this.uv([...command, ...python, ...names.flatMap((name) => ["--no-binary", name])]),
      "find the sources",
    );
    return listAt(fromToml(readFileSync(join(work, "pylock.toml"), "utf8")), "packages").flatMap((entry) => {
      const [name = "", url] = [stringAt(entry, "name"), stringAt(entry, "sdist", "url")];
      return names.includes(name) && url ? [{ name, url, sha256: stringAt(entry, "sdist", "hashes", "sha256") }] : [];
    });
  }

  /** A version that does not exist is no wish that another could meet. */
  #giveWay(log: string): boolean {
    const words = new Set(log.replace(/^\s*hint:.*/gm, "").match(/[\w-]+/g));
    const blamed = this.#wanted.filter(({ name }) => words.has(name));
    const absent = blamed.find(
      ({ name }) => log.includes(`no version of ${name}=`) || log.includes(`${name} was not found`),
    );
    const narrow = absent ? undefined : blamed.findLast(({ version }) => /[=~]=|</.test(version));
    const name = (absent ?? narrow ?? blamed.at(-1))?.name;
    if (!name) return false;
    this.#unmet[name] = narrow ? "at another version" : "left out";
    this.#wanted = this.#wanted.flatMap((one) => (one.name !== name ? [one] : narrow ? [{ ...one, version: "" }] : []));
    return true;
  }
}
