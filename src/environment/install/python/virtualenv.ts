import { join } from "node:path";
import type { Toolchain } from "../../environment.ts";
import { formatRequirement, type Requirement } from "../../manifests/requirements.ts";
import { sitesOf } from "../../python-layout.ts";
import { demand, InstallError } from "../failure.ts";
import type { Entry } from "../installer.ts";
import { writeTexts } from "../site.ts";
import { type Contents, type Order, Resolver } from "./resolver.ts";
import type { PythonTools } from "./uv.ts";
import { wheelOf } from "./wheel.ts";

/** The project's folders join the import path by this variable, so that one environment serves every checkout. */
export const projectPathVariable = "PYTHON_PROJECT_PATH";
const projectPathHook = `import os, sys; sys.path.extend(filter(None, os.environ.get("${projectPathVariable}", "").split(os.pathsep)))\n`;

const seldomImported = "-packages/(.*/tests?/|pygments/lexers/(?!python|__init__|_mapping))";

export function virtualenvToolchain({ python }: PythonTools, folder: string): Toolchain {
  return {
    ...python.toolchain,
    executable: join(folder, "bin", "python"),
    description: `Python ${python.version}, with the project's dependencies installed`,
    binFolders: [join(folder, "bin")],
    readable: [...python.toolchain.readable, folder],
    variables: { VIRTUAL_ENV: folder },
  };
}

/** Installs wheels alone, which takes no code of theirs. A package that has none is first built into one, offline. */
export function virtualenvFor(tools: PythonTools, order: Order): Promise<Entry<Contents>> {
  const { depot, python, uv, registry } = tools;
  const indexes = JSON.stringify(registry.variables, (name, value) => (/PASSWORD|USERNAME/.test(name) ? "" : value));
  const asked = Object.entries(order).map(([kind, list]) => [
    kind,
    list.map((one: Requirement | string) => (typeof one === "string" ? one : formatRequirement(one))),
  ]);
  const key = [python.toolchain.executable, python.version, asked, indexes.replace(/\/\/[^/@"]+@/g, "//")];
  return depot.obtain("python", key, async (site) => {
    const resolver = new Resolver(tools, site, order, (sdist) => {
      const { building = [] } = order;
      if (building.includes(sdist.name))
        throw new InstallError(
          `${sdist.name} has no wheel, and needs itself to be built. Pass a --python for which it has one.`,
          true,
        );
      return wheelOf(tools, sdist, (required) => backendFor(tools, required, [...building, sdist.name]));
    });
    const contents = await resolver.resolve();
    const { executable } = python.toolchain;
    demand(
      await resolver.uv(["venv", "--no-project", "--allow-existing", "--python", executable, site.folder]),
      "make a virtualenv",
    );
    const install = ["pip", "install", "--no-deps", "--python", site.folder, "-r", "resolved.txt"];
    demand(await resolver.uv([...install, ...resolver.sources()]), "download the Python packages");
    const [packages = ""] = sitesOf(site.folder);
    writeTexts(packages, { "project.pth": projectPathHook });
    // Tests cannot write here, so without this every run would compile its libraries again.
    const compile = [executable, "-I", "-S", "-m", "compileall", "-qq", "-j0", "-x", seldomImported, packages];
    await site.build({ command: compile, toolchains: [python.toolchain, uv] });
    return contents;
  });
}

/** An environment in which a package can be built. */
export async function backendFor(
  tools: PythonTools,
  required: readonly Requirement[],
  building: readonly string[] = [],
): Promise<Toolchain> {
  return virtualenvToolchain(tools, (await virtualenvFor(tools, { required, building })).folder);
}
