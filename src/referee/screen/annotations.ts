import type { Syntax } from "../../syntax/parse.ts";
import { partsOf, shapeOf } from "../../syntax/shape.ts";
import { ancestors, fieldOf, isFunction } from "../../syntax/walk.ts";

/** The parts of a piece of test code, less the type annotations that check nothing. */
export function untypedPartsOf(node: Syntax): readonly Syntax[] {
  if (node.type === "method_declaration") return node.children.filter(({ type }) => type !== "throws");
  const isAnnotation = ({ type, field }: Syntax): boolean =>
    /^(:|->)$/.test(type) || field === "type" || field === "return_type";
  return mayBeAnnotated(node) ? partsOf(node).filter((part) => !isAnnotation(part)) : partsOf(node);
}

/** Equal for one parameter with and without such an annotation. */
export function untypedShapeOf(parameter: Syntax): string {
  if (!mayBeAnnotated(parameter)) return shapeOf(parameter);
  return (parameter.type.endsWith("_parameter") ? untypedPartsOf(parameter) : [parameter]).map(shapeOf).join(" ");
}

/** TypeScript erases them. Python keeps those of a class, and hands a function's to whatever takes that function. */
function mayBeAnnotated(node: Syntax): boolean {
  const scope = ancestors(node).find((above) => isFunction(above) || above.type === "class_definition");
  if (node.type === "assignment") return scope?.type !== "class_definition";
  if (node.type === "function_definition") return isTestOrHelper(node);
  if (node.parent?.type === "parameters") return scope?.type === "function_definition" && isTestOrHelper(scope);
  return /^((required|optional)_parameter|variable_declarator|arrow_function|function_(declaration|expression))$/.test(
    node.type,
  );
}

/** A function inside a test, or under a library's decorator, may be the very thing under test. */
function isTestOrHelper(definition: Syntax): boolean {
  if (fieldOf(definition, "name")?.text.startsWith("test")) return true;
  const decorators = definition.parent?.children.filter(({ type }) => type === "decorator") ?? [];
  const isPlain = ({ text }: Syntax): boolean => /^@((\w+\.)?fixture|staticmethod|classmethod)\b/.test(text);
  return !ancestors(definition).some(isFunction) && decorators.every(isPlain);
}
