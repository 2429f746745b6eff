import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { packageRoot, realPath } from "../../support/places.ts";

const require = createRequire(import.meta.url);

/** The shim always runs from the build, since it runs outside this process. */
export const shimFolder: string = join(packageRoot, "dist", "runners", "snippet", "shim");
export const pyodideFolder: string = realPath(dirname(require.resolve("pyodide/package.json")));
const pyodideVersion: string = require("pyodide/package.json").version;
export const toolchain = `Pyodide ${pyodideVersion}`;

/** The memory of a started interpreter. Only the build writes it, and it fits no other version. */
export const imageFile: string = join(shimFolder, `pyodide-${pyodideVersion}.image`);
