import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Agenda, type Trial } from "../../../src/proposers/search/agenda.ts";
import { insert } from "../../../src/proposers/search/edits/edit.ts";
import { Hunt } from "../../../src/proposers/search/hunt.ts";
import { Heap } from "../../../src/support/heap.ts";
import { fileOf } from "./edits.ts";

const file = await fileOf("a.py", "a = 1\n");
const running = new AbortController().signal;

/** Each line is its weight and its edits' weights, by their texts. */
function agendaOf(lines: [number, Record<string, number>][], opened: number[] = []): Agenda {
  const suspects = lines.map(([weight], line) => ({ file, line, weight, failingShare: 1 }));
  return new Agenda(suspects, ({ line }) => {
    opened.push(line);
    return Object.entries(lines[line]?.[1] ?? {}).map(([text, weight]) => insert("term", 0, text, weight));
  });
}

const textsOf = (trials: readonly (Trial | undefined)[]): unknown[] => trials.map((trial) => trial?.edit.text);

describe("the agenda", () => {
  it("gives the likeliest edit of any line, each once, and opens a line only at its turn", () => {
    const opened: number[] = [];
    const agenda = agendaOf(
      [
        [1, { p: 0.05, q: 0.001 }],
        [0.1, { r: 0.05, p: 0.04 }],
      ],
      opened,
    );
    expect([agenda.take()?.edit.text, opened]).toEqual(["p", [0]]);
    expect(textsOf([agenda.take(), agenda.take(), agenda.take()])).toEqual(["r", "q", undefined]);
  });

  it("rests on a heap that gives the highest first", async () => {
    const property = fc.property(fc.array(fc.integer()), (numbers) => {
      const heap = new Heap<number>((number) => number);
      for (const number of numbers) heap.push(number);
      expect(numbers.map(() => heap.pop())).toEqual(numbers.toSorted((a, b) => b - a));
    });
    await fc.assert(property, { seed: 4 });
  });
});

describe("the hunt", () => {
  const many = Object.fromEntries(Array.from({ length: 999 }, (_, at) => [`x${at}`, 0.0001]));
  const lines: Parameters<typeof agendaOf>[0] = [[1, { p: 0.05, q: 0.04, ...many, z: 0.00001 }]];

  it("looks for rivals, stops at unlikely edits, and takes them up when asked again", async () => {
    const hunt = new Hunt(agendaOf(lines), async ({ edit }) => "pqz".includes(edit.text));
    const found = await hunt.find(Infinity, running);
    expect(textsOf(found)).toEqual(["p", "q"]);
    expect(hunt.effort.edits).toBeLessThan(999);
    for (const trial of found) hunt.claim(trial);
    expect(textsOf(await hunt.find(Infinity, running))).toEqual(["z"]);
  });

  it("tries nothing once its time is up, and passes on a sift's error", async () => {
    const hunt = new Hunt(agendaOf(lines), () => Promise.reject(new Error("no sandbox")));
    expect(await hunt.find(0, running)).toEqual([]);
    await expect(hunt.find(Infinity, running)).rejects.toThrow("no sandbox");
  });
});
