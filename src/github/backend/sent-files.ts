import { blobId } from "../../patch/git/blob-id.ts";
import { quoteName } from "../../patch/git/quoting.ts";
import { BOM, toByteString, toBytes, toCrlf } from "../../patch/lines.ts";
import { withoutLeadingDot } from "../../patch/paths/names.ts";

/**
 * Whether each part of one of our own patches is headed as turning a file into one that was sent.
 * The server has no base to apply it to, so it goes by the ids of the blobs.
 */
export function writesOnly(patch: Buffer, changes: readonly { path: string; content: string }[]): boolean {
  const expected = changes.flatMap(({ path, content }) => {
    const names = ["a", "b"].map((side) => quoteName(`${side}/${withoutLeadingDot(path)}`)).join(" ");
    const typed = toByteString(Buffer.from(content));
    // A file keeps its line ends and its byte order mark.
    const forms = [typed, toCrlf(typed)].flatMap((text) => [text, BOM + text]);
    return forms.map((form) => `${names} ${blobId(toBytes(form), "sha1")}`);
  });
  const [before, ...parts] = `\n${toByteString(patch)}`.split("\ndiff --git ");
  const found = parts.map((part) => /^([^\n]*)\nindex \w+\.\.(\w+)/.exec(part)?.slice(1).join(" ") ?? "");
  return before === "" && found.length > 0 && found.every((heading) => expected.includes(heading));
}
