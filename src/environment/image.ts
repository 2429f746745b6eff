import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Image } from "../sandbox/sandbox.ts";
import { SetupError } from "../support/errors.ts";
import { foldersAbove } from "../support/places.ts";
import type { Target } from "../target/target.ts";
import type { Toolchain } from "./environment.ts";

/** `chosen` is a path in the image. No virtualenv of the host's is used, since it is tied to the host's Python. */
export function imagePython(image: Image, chosen?: string): Toolchain | undefined {
  const executable = chosen ?? image.programs.python3 ?? image.programs.python;
  return executable ? toolchainIn(image, "Python", executable) : undefined;
}

/** pytest asks for a Node in case its tests start one, so an image without any fails only the tests that do. */
export function imageNode(image: Image, target: Target): Toolchain {
  const node = toolchainIn(image, "Node", image.programs.node ?? "node");
  const modules = [target.folder, ...foldersAbove(target.folder)]
    .map((folder) => join(folder, "node_modules"))
    .filter((folder) => existsSync(folder));
  return {
    ...node,
    binFolders: [...modules.map((folder) => join(folder, ".bin")), ...node.binFolders],
    readable: modules,
  };
}

/** A program that a runner cannot do without. */
export function imageProgram(image: Image, name: string): Toolchain {
  const executable = image.programs[name];
  if (executable) return toolchainIn(image, name, executable);
  throw new SetupError(
    "runner_unavailable",
    `The image ${image.name} has no ${name}. Name one that has, with --image.`,
  );
}

function toolchainIn(image: Image, label: string, executable: string): Toolchain {
  const { name, id } = image;
  return {
    image,
    executable,
    description: `${label} at ${executable} in ${name} (${id.replace("sha256:", "").slice(0, 12)})`,
    binFolders: executable.startsWith("/") ? [dirname(executable)] : [],
    readable: [],
    concealed: [],
    variables: {},
  };
}
