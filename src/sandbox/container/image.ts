import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../support/digest.ts";
import { messageOf, SetupError } from "../../support/errors.ts";
import { systemView } from "../view.ts";
import { ask, type Engine } from "./engine.ts";

export interface RootImage {
  readonly id: string;
  /** Whether it is an empty frame, in which the host's own system is shown. */
  readonly showsHost: boolean;
  readonly env: Readonly<Record<string, string>>;
  /** An engine would put these on the host's disk, outside every limit. */
  readonly volumes: readonly string[];
}

/** Nothing is pulled: that can take minutes and gigabytes, and the user's own client shows the progress. */
export async function namedImage(engine: Engine, name: string): Promise<RootImage> {
  return await inspect(engine, name, false).catch((error) => {
    const remedy = `Run \`${engine.name} pull ${name}\`, or name another with --image.`;
    throw new SetupError("sandbox_unavailable", `${engine.name} has no image ${name} (${messageOf(error)}). ${remedy}`);
  });
}

/** An image of nothing but the host's top symlinks, such as `/bin`. It is made once and stays. */
export async function hostImage(engine: Engine, folder: string): Promise<RootImage> {
  const links = systemView().filter(({ kind }) => kind === "link");
  const name = `localhost/patchwarden-host:${sha256(JSON.stringify(links)).slice(0, 12)}`;
  return await inspect(engine, name, true).catch(async () => {
    mkdirSync(join(folder, "etc"));
    for (const { source, path } of links) symlinkSync(source, join(folder, path));
    execFileSync("chmod", ["755", folder, join(folder, "etc")]);
    await ask(engine.program, ["import", "-", name], execFileSync("tar", ["-cf", "-", "-C", folder, "."]));
    return await inspect(engine, name, true);
  });
}

async function inspect(engine: Engine, name: string, showsHost: boolean): Promise<RootImage> {
  const [{ Id, Config }]: [{ Id: string; Config?: { Env?: string[] | null; Volumes?: object | null } }] = JSON.parse(
    await ask(engine.program, ["image", "inspect", "--", name]),
  );
  const env = (Config?.Env ?? []).map((entry) => entry.split(/=(.*)/s, 2));
  return { id: Id, showsHost, env: Object.fromEntries(env), volumes: Object.keys(Config?.Volumes ?? {}) };
}

/** The first whose file the project has at its top decides. A `package.json` often serves another language's tooling. */
const usualImages: readonly (readonly [RegExp, string])[] = [
  [/^go\.(mod|work)$/, "golang:1"],
  [/^pom\.xml$/, "maven:3-eclipse-temurin-25"],
  [/^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|pytest\.ini|tox\.ini)$/, "python:3.15"],
  [/^Cargo\.toml$/, "rust:1"],
  [/^package\.json$/, "node:26"],
  [/\.[cm]?[jt]s$/, "node:26"],
];

/** For a host whose own toolchains cannot run in a Linux container. */
export function usualImageFor(names: readonly string[]): string {
  const found = usualImages.find(([sign]) => names.some((name) => sign.test(name)));
  return `docker.io/library/${found?.[1] ?? "python:3.15"}`;
}
