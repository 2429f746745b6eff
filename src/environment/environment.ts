import { homeInside, type Image, type Layer, type Mount } from "../sandbox/sandbox.ts";
import { unique } from "../support/collections.ts";

/** A language's interpreter and installed packages, as a sandbox needs to show them. */
export interface Toolchain {
  readonly executable: string;
  readonly description: string;
  readonly binFolders: readonly string[];
  readonly readable: readonly string[];
  /** History and secrets inside the readable folders. */
  readonly concealed: readonly string[];
  readonly variables: Readonly<Record<string, string>>;
  /** Set where it lies in a container image, and not on the host. */
  readonly image?: Image;
  /** Folders to show at another path, as an installed `node_modules` is. */
  readonly mounts?: readonly Mount[];
  /** What installing the project wrote among its files, by their paths in it. */
  readonly generated?: Layer;
}

export interface Environment {
  readonly env: Record<string, string>;
  readonly readable: string[];
  readonly concealed: string[];
  readonly mounts: Mount[];
}

/** These shape how text and time behave, and hold no secret. No other variable of the caller's gets in. */
const inherited = /^(LANG|LANGUAGE|LC_[A-Z]+|TZ)$/;

export function environmentOf(toolchains: readonly Toolchain[]): Environment {
  const locale = Object.entries(process.env).filter(([name]) => inherited.test(name));
  const path = [...toolchains.flatMap(({ binFolders }) => binFolders), "/usr/local/bin", "/usr/bin", "/bin"];
  return {
    env: Object.assign(
      { LANG: "C.UTF-8", HOME: homeInside, PATH: unique(path).join(":") },
      Object.fromEntries(locale),
      ...toolchains.map(({ variables }) => variables),
    ),
    readable: toolchains.flatMap(({ readable }) => readable),
    concealed: toolchains.flatMap(({ concealed }) => concealed),
    mounts: unique(toolchains.flatMap(({ mounts = [] }) => mounts)),
  };
}
