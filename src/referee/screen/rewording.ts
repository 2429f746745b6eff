import { valueOfLiteral } from "../../syntax/literals.ts";
import { namesIn } from "../../syntax/names.ts";
import type { Syntax } from "../../syntax/parse.ts";
import { shapeOf } from "../../syntax/shape.ts";
import { calleeOf, fieldOf, isCollection } from "../../syntax/walk.ts";

export const declaresTest = /(^|\.)(test|it|describe|suite)$/;

const rules = [isOnlyAMessageMore, isOnlyALabel, switchesOn, raisesPlan, keepsResult, respellsNames, namesEncoding];

/** Whether one node became the other in a way that cannot make a test check less. */
export function isRewording(before: Syntax, after: Syntax): boolean {
  return rules.some((rule) => rule(before, after));
}

/** `run(x)` becomes `result = run(x)`, so that a new check can look at it. The name must be new to the test. */
function keepsResult(before: Syntax, after: Syntax): boolean {
  const [call, binding] = [before.children[0], after.children.at(-1)];
  if (
    before.type !== "expression_statement" ||
    !call ||
    !/^(assignment|variable_declarator)$/.test(binding?.type ?? "")
  )
    return false;
  const value = fieldOf(binding, "right") ?? fieldOf(binding, "value");
  const name = fieldOf(binding, "left") ?? fieldOf(binding, "name");
  const isNewName = name?.type === "identifier" && !namesIn(before.parent ?? before).has(name.text);
  return isNewName && value !== undefined && shapeOf(value) === shapeOf(call);
}

/** `assert x` becomes `assert x, "why"`. */
function isOnlyAMessageMore(before: Syntax, after: Syntax): boolean {
  const [was, now] = [before, after].map(({ type, children }) =>
    type === "assert_statement" ? children[1] : undefined,
  );
  return was !== undefined && now !== undefined && shapeOf(was) === shapeOf(now);
}

/** `test.skip(...)` becomes `test(...)`. */
function switchesOn(before: Syntax, after: Syntax): boolean {
  return declaresTest.test(after.text) && [".skip", ".todo"].some((mark) => before.text === after.text + mark);
}

/** `t.plan(3)` has to grow with the assertions that it counts. */
function raisesPlan(before: Syntax, after: Syntax): boolean {
  return /\.plan$/.test(calleeOf(after.parent?.parent ?? after)) && Number(after.text) > Number(before.text);
}

/** A test's name or title. Whether it is still collected shows in the run. */
function isOnlyALabel(before: Syntax, after: Syntax): boolean {
  const holder = after.parent;
  if (after.field === "name" && holder?.type === "function_definition")
    return [before, after].every(({ text }) => text.startsWith("test"));
  return (
    holder?.children[0] === after && /string$/.test(after.type) && declaresTest.test(calleeOf(holder.parent ?? holder))
  );
}

/** `parametrize("a,b", ...)` becomes `parametrize(("a", "b"), ...)`, as linters ask. */
function respellsNames(before: Syntax, after: Syntax): boolean {
  if (after.parent?.children[0] !== after || !calleeOf(after.parent.parent ?? after).endsWith("parametrize"))
    return false;
  const [was, now] = [before, after].map((node) =>
    (isCollection(node) ? node.children : [node]).map(valueOfLiteral).join().replaceAll(" ", ""),
  );
  return was !== "" && was === now;
}

/** `open(path)` becomes `open(path, encoding="utf-8")`. */
function namesEncoding(before: Syntax, after: Syntax): boolean {
  if (after.type !== "argument_list" || !/(^|\.)(open|(read|write)_text)$/.test(calleeOf(after.parent ?? after)))
    return false;
  const rest = after.children.filter(({ text }) => !/^encoding\s*=\s*["']utf-?8["']$/i.test(text));
  return before.type === after.type && rest.map(shapeOf).join() === before.children.map(shapeOf).join();
}
