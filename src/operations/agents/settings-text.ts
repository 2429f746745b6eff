import { isDeepStrictEqual } from "node:util";
import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { parse as parseToml, stringify as toToml } from "smol-toml";

function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

/** The value at a place in JSON that may have comments and trailing commas. */
export function jsonAt(text: string, place: readonly string[]): unknown {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error)
    throw new Error(`${printParseErrorCode(error.error)} on line ${text.slice(0, error.offset).split("\n").length}`);
  const nodeAt = (depth: number): typeof tree => tree && findNodeAtLocation(tree, place.slice(0, depth));
  for (const depth of place.keys()) {
    const { type = "object", children = [] } = nodeAt(depth) ?? {};
    if (type !== "object") throw new Error(`${place.slice(0, depth).join(".") || "its content"} is not an object`);
    // An agent would read the last, and the library would edit the first.
    if (children.filter((property) => property.children?.[0]?.value === place[depth]).length > 1)
      throw new Error(`it has ${place[depth]} twice`);
  }
  const node = nodeAt(place.length);
  return node && getNodeValue(node);
}

/** Sets a value, or appends one where the place ends in -1, in the file's own indentation and line ends. */
export function withJson(text: string, place: readonly (string | number)[], value: unknown): string {
  const [eol, indent] = [lineEndOf(text), /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "];
  const formattingOptions = { eol, insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  const isEmpty = parseTree(text) === undefined;
  const whole = isEmpty ? `${text.trim() && text.trimEnd() + eol}{}${eol}` : text;
  return applyEdits(whole, modify(whole, [...place], value, { formattingOptions }));
}

/** Appends the table unless it is there. No TOML library keeps comments, so nothing before it is touched. */
export function withTomlTable(text: string, [group, name]: readonly [string, string], table: object): string {
  const tableIn = (source: string): unknown => Reflect.get(Object(parseToml(source)[group]), name);
  if (tableIn(text) !== undefined) return text;
  const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  const longer = text + `${gap}${toToml({ [group]: { [name]: table } }).trim()}\n`.replaceAll("\n", lineEndOf(text));
  if (isDeepStrictEqual({ ...Object(tableIn(longer)) }, table)) return longer;
  throw new Error(`${group} is not a table`);
}
