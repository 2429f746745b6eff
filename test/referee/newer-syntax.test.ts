import { expect, it } from "vitest";
import { importsIn } from "../../src/syntax/names.ts";
import { parseSource } from "../../src/syntax/parse.ts";
import { shapeOf } from "../../src/syntax/shape.ts";
import { descendants, isFunction } from "../../src/syntax/walk.ts";

const faultsIn = (tree) => descendants(tree).filter(({ type }) => type === "ERROR");

it("reads Python's lazy imports, and tells them from eager ones", async () => {
  const source = "lazy import json\nif json:\n    lazy from a import b\nlazy = 1\n";
  const tree = await parseSource("a.py", source);
  expect([faultsIn(tree), importsIn(tree).map(({ name }) => name)]).toEqual([[], ["json", "b"]]);
  expect(shapeOf(tree)).not.toBe(shapeOf(await parseSource("a.py", source.replace("lazy ", ""))));
});

it("reads Go's generic methods, and what follows them", async () => {
  const functions = ["func (s *S[K]) Map[T ~[]E, E any](f func() T) T { return f() }", "func g() {}"];
  const tree = await parseSource("a.go", ["package a", ...functions].join("\n"));
  const found = descendants(tree).filter(isFunction);
  expect([faultsIn(tree), found.map(({ text }) => text)]).toEqual([[], functions]);
});
