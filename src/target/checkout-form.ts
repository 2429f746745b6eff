import type { FileState } from "../patch/change.ts";
import { once } from "../support/collections.ts";
import type { Git } from "./git.ts";
import { lfsIdOf, lfsStoreOf } from "./lfs.ts";

type Conversion = (path: string, committed: FileState, now: FileState | undefined) => FileState;

/**
 * Gives a committed file the content, line ends and mode that git takes to be the same as the working file's.
 * Otherwise a one-line edit in a `core.autocrlf` checkout would read as a rewrite of every line,
 * and a base would have a Git LFS pointer where its tests read data.
 */
export function checkoutForm(git: Git, folder: string): Conversion {
  const converted = once(() => pathsWithConvertedLineEnds(git));
  const ignoresModes = once(() => git.ask(["config", "--bool", "core.fileMode"]) === "false");
  const lfsStore = once(() => lfsStoreOf(git, folder));
  return (path, committed, now) => {
    const lfsId = lfsIdOf(now) ? undefined : lfsIdOf(committed);
    if (lfsId) return { ...committed, content: lfsStore()(lfsId) ?? committed.content };
    if (!now || now.mode === "symlink" || committed.mode === "symlink") return committed;
    const { content, mode } = committed;
    const needsCrlf = now.content.includes("\r\n") && !content.includes("\r") && converted().has(path);
    return {
      content: needsCrlf ? Buffer.from(content.toString("latin1").replaceAll("\n", "\r\n"), "latin1") : content,
      mode: mode !== now.mode && ignoresModes() ? now.mode : mode,
    };
  };
}

function pathsWithConvertedLineEnds(git: Git): Set<string> {
  const autocrlf = git.ask(["config", "--type=bool-or-str", "core.autocrlf"]) ?? "false";
  const paths = git.entries(["ls-files", "-z", "--eol"]).flatMap((entry) => {
    const [, attributes, path] = /^\S+ +w\/(?:crlf|mixed) +attr\/([^\t]*)\t(.*)$/s.exec(entry) ?? [];
    const isConverted = attributes?.trim() ? attributes.startsWith("text") : autocrlf !== "false";
    return path && isConverted ? [path] : [];
  });
  return new Set(paths);
}
