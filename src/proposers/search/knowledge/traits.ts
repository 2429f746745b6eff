import type { Syntax } from "../../../syntax/parse.ts";
import { binaryParts } from "../../../syntax/precedence.ts";
import { calledName, isArgumentList, isCallee, isComparison, isNegation, memberNameOf } from "../../../syntax/roles.ts";
import { fieldOf } from "../../../syntax/walk.ts";

/** A guess at a type, from how a value is made and used. */
export type Trait = "number" | "text" | "collection" | "function" | "object" | "truth";

const arithmetic = /^([-*/]|\/\/|\*\*|[<>]=?|<<|>>|&|\^)$/;
const textMethod =
  /^([lr]?strip|lower|upper|r?split|starts[wW]ith|ends[wW]ith|replace|trim|to\w+Case|format|char\w*At)$/;
const collectionMember = /^(length|size|append|push|pop|add|extend|slice|map|filter|items|keys|values|get|has|sort)$/;

export function traitByMaking(node: Syntax): Trait | undefined {
  if (/^(integer|float|number)$/.test(node.type) || memberNameOf(node)?.text === "length") return "number";
  if (/string$/.test(node.type)) return "text";
  if (/^(list|tuple|set|dictionary|array|object|\w+_comprehension)$/.test(node.type)) return "collection";
  if (/^(true|false)$/.test(node.type) || isComparison(node) || isNegation(node)) return "truth";
  const parts = binaryParts(node);
  if (parts)
    return traitByMaking(parts.left) ?? traitByMaking(parts.right) ?? numberIf(arithmetic.test(parts.operator.text));
  const called = calledName(node);
  if (/^(list|set|dict|tuple|sorted|range|r?split|Set|Map|Array)$/.test(called)) return "collection";
  if (/^(str|repr|join|String|toString)$/.test(called) || textMethod.test(called)) return "text";
  return numberIf(/^(len|int|float|abs|sum|round|floor|ceil|ord|index|indexOf|r?find|count|Number)$/.test(called));
}

export function traitByUse(node: Syntax): Trait | undefined {
  const { parent, field } = node;
  if (!parent) return undefined;
  if (isCallee(node)) return "function";
  if (/^subscript/.test(parent.type)) return parent.children[0] === node ? "collection" : "number";
  if (field === "object") {
    const member = memberNameOf(parent)?.text ?? "";
    return textMethod.test(member) ? "text" : collectionMember.test(member) ? "collection" : "object";
  }
  if (field === "right" && /^for_/.test(parent.type)) return "collection";
  if (/^(slice|update_expression)$/.test(parent.type)) return "number";
  if (isArgumentList(parent)) {
    const called = calledName(parent.parent);
    if (/^(len|enumerate|sorted|zip|sum)$/.test(called)) return "collection";
    return numberIf(/^(range|abs|slice|substring|floor|ceil|round)$/.test(called));
  }
  const parts = binaryParts(parent);
  if (!parts) {
    const assigned = fieldOf(parent, "right") ?? fieldOf(parent, "value");
    return assigned && (field === "left" || field === "name") ? traitByMaking(assigned) : undefined;
  }
  if (/\bin$/.test(parts.operator.text)) return node === parts.right ? "collection" : undefined;
  if (arithmetic.test(parts.operator.text)) return "number";
  return /^(\+|%|[!=]==?)$/.test(parts.operator.text)
    ? traitByMaking(node === parts.left ? parts.right : parts.left)
    : undefined;
}

function numberIf(isNumber: boolean): Trait | undefined {
  return isNumber ? "number" : undefined;
}
