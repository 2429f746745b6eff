import type { Syntax } from "./parse.ts";
import { binaryParts } from "./precedence.ts";
import { ancestors, fieldOf, isFunction } from "./walk.ts";

const expression =
  /^(identifier|this|attribute|subscript|call|(member|subscript|call|new|binary|unary|ternary|conditional|await)_expression|(binary|boolean|comparison|unary|not)_operator|await|integer|float|number|string|template_string|true|false|none|null|undefined|list|tuple|set|dictionary|array|object|(list|set|dictionary)_comprehension)$/;
const binds =
  /^(parameters|formal_parameters|lambda_parameters|typed_parameter|(global|nonlocal|delete)_statement|pattern_list|as_pattern_target|(list|tuple|array|object|rest|list_splat|dictionary_splat|pair|case)_pattern|update_expression|dotted_name|concatenated_string|decorator|jsx_(opening|closing|self_closing)_element)$/;

export function isBlock(node: Syntax | undefined): boolean {
  return /^(block|module|statement_block|program|class_body|switch_case|switch_default)$/.test(node?.type ?? "");
}

export function isStatement(node: Syntax): boolean {
  return isBlock(node.parent) && /(_statement|_declaration|_definition)$/.test(node.type);
}

export function isLoop(node: Syntax): boolean {
  return /^(for|for_in|while|do)_statement$/.test(node.type);
}

export function isInLoop(node: Syntax): boolean {
  const nearest = ancestors(node).find((above) => isLoop(above) || isFunction(above));
  return nearest !== undefined && isLoop(nearest);
}

export function isCallee(node: Syntax): boolean {
  return node.field === "function" || node.field === "constructor";
}

export function isAssignment(node: Syntax | undefined): boolean {
  return /^(augmented_)?assignment(_expression)?$/.test(node?.type ?? "");
}

/** An expression that is read, so that any other could take its place. */
export function isValue(node: Syntax): boolean {
  const { parent, field } = node;
  if (!parent || !expression.test(node.type) || binds.test(parent.type) || isCallee(node)) return false;
  if (/^(name|attribute|alias|parameter|pattern|source)$/.test(field ?? "")) return false;
  if (parent.type === "call_expression" || parent.type === "expression_statement") return false;
  if (field === "key") return parent.parent?.type !== "object";
  return field !== "left" || binaryParts(parent) !== undefined;
}

export function isLogical(node: Syntax | undefined): boolean {
  return /^(and|or|&&|\|\|)$/.test(binaryParts(node)?.operator.text ?? "");
}

export function isNegation(node: Syntax | undefined): boolean {
  return node?.type === "not_operator" || (node?.type === "unary_expression" && node.text.startsWith("!"));
}

export function isComparison(node: Syntax): boolean {
  return (
    node.type === "comparison_operator" ||
    /^([<>]=?|[!=]==?|in|instanceof)$/.test(binaryParts(node)?.operator.text ?? "")
  );
}

/** Whether only the truth of this value matters. */
export function isTested(node: Syntax): boolean {
  const { parent } = node;
  if (!parent) return false;
  if (node.field === "condition" || parent.type === "if_clause" || isNegation(parent)) return true;
  if (parent.type === "conditional_expression") return parent.children[2] === node;
  return isLogical(parent) && isTested(parent);
}

export function isConstant(node: Syntax): boolean {
  return /^(integer|float|number|string|true|false|none|null|undefined)$/.test(node.type);
}

export function functionAround(node: Syntax): Syntax | undefined {
  return ancestors(node).find(isFunction);
}

/** The name in `a.name`. */
export function memberNameOf(node: Syntax | undefined): Syntax | undefined {
  return fieldOf(node, "attribute") ?? fieldOf(node, "property");
}

/** `f` for `f(x)`, `a.f(x)` and `new f(x)`. */
export function calledName(call: Syntax | undefined): string {
  const callee = call?.children.find(isCallee);
  return (memberNameOf(callee) ?? callee)?.text ?? "";
}

export function isArgumentList(node: Syntax | undefined): boolean {
  return node?.type === "argument_list" || node?.type === "arguments";
}

/** The names of a function's parameters, in order. */
export function parametersOf(definition: Syntax): string[] {
  const only = fieldOf(definition, "parameter");
  const all = only ? [only] : (fieldOf(definition, "parameters")?.children ?? []);
  return all.flatMap(({ text }) => /^[\p{L}_$][\p{L}\w$]*/u.exec(text) ?? []);
}
