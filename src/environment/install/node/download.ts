import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Execution } from "../../../sandbox/sandbox.ts";
import { ifPresent } from "../../../support/errors.ts";
import { documentsOf } from "../../manifests/node.ts";
import { demand, succeeded } from "../failure.ts";
import type { RegistrySettings, Site } from "../installer.ts";
import { writeTexts } from "../site.ts";
import { withoutAbsent } from "./absent.ts";
import type { Inputs } from "./inputs.ts";
import { type Manager, nodeRegistry, npmSetting, type Program } from "./manager.ts";

const publicRegistry = "https://registry.npmjs.org/";
const yarnRegistry = "https://registry.yarnpkg.com/";

/** Each runs no script. None is held to the lockfile, so that it follows a manifest that has moved on. */
const options: Readonly<Record<Manager["name"], readonly string[]>> = {
  npm: ["--ignore-scripts", "--no-audit", "--no-fund", "--include=dev", "--install-links=false", "--no-engine-strict"],
  pnpm: [
    "--ignore-scripts",
    "--ignore-pnpmfile",
    "--no-frozen-lockfile",
    "--prod=false",
    "--reporter=append-only",
    "--config.strict-peer-dependencies=false",
    "--package-import-method=copy",
  ],
  yarn: ["--ignore-scripts", "--ignore-engines", "--non-interactive", "--no-progress", "--production=false"],
  berry: ["--mode=skip-build"],
};

interface Downloaded extends Pick<Inputs, "absent"> {
  /** As the package manager left it, if that is not as it was. */
  readonly lock?: string;
}

/** Fills the site's `node_modules` folders. */
export async function download(site: Site, manager: Manager, program: Program, inputs: Inputs): Promise<Downloaded> {
  const [{ folder, work }, { texts, absent }] = [site, inputs];
  const settings = nodeRegistry();
  const registry = (npmSetting(settings, "registry") ?? publicRegistry).replace(/\/?$/, "/");
  // Of a lockfile with several documents, pnpm 10 would write back only the last.
  const documents = documentsOf(texts[manager.lockfile]?.toString() ?? "");
  const lock = documents.pop();
  // Yarn 1 goes by the addresses in its lockfile, and would pass a mirror by.
  const moved =
    manager.name === "yarn" &&
    lock?.replace(/(?<=resolved ")https:\/\/registry\.(yarnpkg\.com|npmjs\.org)\//g, registry);
  writeTexts(folder, { ...texts, ...(lock && { [manager.lockfile]: moved || lock }) });
  // To fetch a package from git, each of them runs its `prepare` script.
  writeTexts(work, { "bin/git": '#!/bin/sh\necho "Packages from git are not installed." >&2\nexit 1\n' });
  chmodSync(join(work, "bin/git"), 0o755);
  const toolchains = [{ ...program.toolchain, binFolders: [join(work, "bin"), ...program.toolchain.binFolders] }];
  const env = {
    ...{
      npm_config_ignore_scripts: "true",
      npm_config_script_shell: "/bin/false",
      npm_config_update_notifier: "false",
    },
    ...{ npm_config_cache: join(work, "cache"), XDG_CACHE_HOME: work, XDG_DATA_HOME: work, XDG_STATE_HOME: work },
    ...(manager.name === "npm" && { npm_config_allow_git: "none" }),
    ...(manager.name === "pnpm" && { npm_config_store_dir: join(work, "store") }),
    ...(manager.name === "yarn" && { YARN_REGISTRY: registry, YARN_IGNORE_PATH: "1" }),
    ...(manager.name === "berry" && berryVariables(settings, registry, work)),
  };
  const install = (...more: string[]): Promise<Execution> =>
    site.download(
      { command: [...program.command, "install", ...options[manager.name], ...more], toolchains, env },
      settings,
    );
  const first = await install();
  const isAboutPeers = !succeeded(first) && manager.name === "npm" && /ERESOLVE|edgesOut/.test(first.log);
  const last = isAboutPeers ? await install("--legacy-peer-deps") : first;
  const fewer = succeeded(last) ? undefined : withoutAbsent(inputs, last.log);
  if (fewer) return await download(site, manager, program, fewer);
  demand(last, `install the packages with ${program.toolchain.description}`);

  const after = ifPresent(() => readFileSync(join(folder, manager.lockfile), "utf8"));
  if (!lock || after === (moved || lock) || absent.length > 0) return { absent };
  const home = lock.includes(publicRegistry) || manager.name !== "yarn" ? publicRegistry : yarnRegistry;
  // The user's mirror and login are no part of the project.
  const mirror = registry.replace(/(?<=:\/\/)[^/]+@/, "");
  const bare = after?.replace(/(?<=https?:\/\/)[^/\s"]+@/g, "");
  return { absent, lock: bare && documents.join("") + (lock.includes(mirror) ? bare : bare.replaceAll(mirror, home)) };
}

/** Yarn 2 and later read no `.npmrc`. */
function berryVariables(settings: RegistrySettings, registry: string, work: string): Record<string, string> {
  const token = npmSetting(settings, `${registry.replace(/^https?:/, "")}:_authToken`);
  const server = settings.variables.YARN_NPM_REGISTRY_SERVER ?? registry;
  const proxy = process.env.HTTPS_PROXY ?? process.env.https_proxy;
  return {
    ...{
      YARN_NODE_LINKER: "node-modules",
      YARN_ENABLE_SCRIPTS: "0",
      YARN_IGNORE_PATH: "1",
      YARN_ENABLE_TELEMETRY: "0",
    },
    ...{ YARN_ENABLE_IMMUTABLE_INSTALLS: "0", YARN_ENABLE_HARDENED_MODE: "0", YARN_GLOBAL_FOLDER: join(work, "yarn") },
    YARN_NPM_REGISTRY_SERVER: server.replace(/\/$/, ""),
    ...(server.startsWith("http:") && { YARN_UNSAFE_HTTP_WHITELIST: new URL(server).hostname }),
    ...(token && server === registry && { YARN_NPM_AUTH_TOKEN: token, YARN_NPM_ALWAYS_AUTH: "1" }),
    ...(proxy && { YARN_HTTPS_PROXY: proxy }),
  };
}
