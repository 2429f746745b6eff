import { stripVTControlCharacters } from "node:util";
import { unique } from "../../support/collections.ts";

/** The first of these lines that the output does not have in its turn. */
export function firstMissing(expected: readonly string[], output: string): string | undefined {
  const lines = linesOf(output);
  let next = 0;
  return expected.find((line) => {
    next = lines.indexOf(tidy(line), next) + 1;
    return next === 0;
  });
}

/** Whether a page gives this text, however it is indented or wrapped. */
export function isDocumented(text: string, page: string): boolean {
  const joined = tidy(page.replace(/\\\r?\n/g, " "));
  const [start, ...rest] = joined.split(tidy(text));
  // `python demo.py` is not documented by `python demo.pyc`, nor `total: 1` by `total: 10`.
  return rest.some((after, at) => !/\w$/.test(rest[at - 1] ?? start ?? "") && !/^[.,]?\w/.test(after));
}

/** The different values in lines such as `NAME: 0.93` or `NAME = 1e-3`. */
export function valuesOf(name: string, output: string): number[] {
  const label = tidy(name);
  const rests = linesOf(output).flatMap((line) => (line.startsWith(label) ? [line.slice(label.length)] : []));
  return unique(
    rests
      .flatMap((rest) => /^ ?[:=] ?([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)$/i.exec(rest)?.[1] ?? [])
      .map(Number),
  );
}

/** The slack is for binary fractions: 0.8 - 0.7 is a little more than 0.1. */
export function isWithinTolerance(measured: number, stated: number, tolerance: number): boolean {
  const slack = tolerance > 0 ? Number.EPSILON * (Math.abs(stated) + tolerance) : 0;
  return Math.abs(measured - stated) <= tolerance + slack;
}

function linesOf(output: string): string[] {
  return stripVTControlCharacters(output)
    .split(/[\r\n]/)
    .map(tidy);
}

function tidy(text: string): string {
  return text.normalize("NFC").replace(/\s+/g, " ").trim();
}
