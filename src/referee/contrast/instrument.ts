import type { Sampled, SamplerName } from "../../runners/insight.ts";
import type { Syntax } from "../../syntax/parse.ts";
import { ancestors, descendants, fieldOf, isFunction, type Replacement, replaceNodes } from "../../syntax/walk.ts";
import { moduleNameOf } from "../harness.ts";

const samplerName: SamplerName = "__patchwardenSampler";

export interface NamedFunction {
  readonly node: Syntax;
  readonly name: string;
  /** The same in two versions of a file, wherever an edit has moved the function. */
  readonly key: string;
}

/** Callbacks and lambdas are left out: they count as part of the function around them. */
export function namedFunctions(path: string, tree: Syntax): NamedFunction[] {
  return descendants(tree)
    .filter((node) => isFunction(node) && node.type !== "lambda")
    .flatMap((node) => {
      const name = nameOf(node, path);
      const scopes = ancestors(node).flatMap((above) => fieldOf(above, "name")?.text ?? []);
      return name ? [{ node, name, key: [path, ...scopes, name].join(" ") }] : [];
    });
}

function nameOf(node: Syntax, path: string): string | undefined {
  const own = fieldOf(node, "name");
  if (!isExpression(node)) return own?.type === "computed_property_name" ? undefined : own?.text;
  if (node.field !== "value" && node.field !== "right") return undefined;
  const place = node.parent?.children.find(({ field }) => /^(name|left|key|property)$/.test(field ?? ""));
  const written = place?.text.replace(/^(module\.)?exports\b\.?/, "");
  return written || own?.text || moduleNameOf(path);
}

function isExpression({ type }: Syntax): boolean {
  return /^(arrow_function|function_expression|generator_function)$/.test(type);
}

/** JavaScript cannot be traced as Python can, so each function is made to report its own calls. No line moves. */
export function instrumented(
  path: string,
  text: string,
  functions: readonly NamedFunction[],
  isEdited: (one: NamedFunction) => boolean,
): string {
  // The project's build may check types.
  const any = /\.[cm]?tsx?$/.test(path) ? ": any" : "";
  const sampler = `Reflect.get(globalThis, "${samplerName}")`;
  const insertions = functions.flatMap((one): Replacement[] => {
    const { node, name } = one;
    const about = (shown: string, form: Sampled["form"]): string => {
      const sampled: Sampled = { name: shown, form, edited: isEdited(one), nested: ancestors(node).some(isFunction) };
      return JSON.stringify(sampled);
    };
    if (isExpression(node)) {
      const [, method] = /\.prototype\.([\w$]+)$/.exec(name) ?? [];
      // A process that a test starts has no sampler.
      const wrap = `(${sampler}?.wrap ?? ((_${any}, plain${any}) => plain))`;
      return [
        insert(node.start, `${wrap}(${about(method ?? name, method ? "method" : "function")}, `),
        insert(node.end, ")"),
      ];
    }
    const enter = (...args: string[]): Replacement[] => {
      const at = startOfBody(node);
      return at === undefined ? [] : [insert(at, `;${sampler}?.enter(${args.join(", ")});`)];
    };
    if (node.type !== "method_definition") {
      return enter(about(name, "function"), name, any ? "undefined" : "this", "arguments", "new.target");
    }
    // Before `super()` there is no `this`.
    if (name === "constructor") return enter(about(name, "constructor"), "null", "null", "arguments", "new.target");
    const has = (word: string): boolean => node.children.some(({ type }) => type === word);
    if (has("set") || !/^#?[\w$]+$/.test(name)) return [];
    const target = `function (this${any}, ...args${any}) { return this.${name}${has("get") ? "" : "(...args)"}; }`;
    const owner = fieldOf(node.parent?.parent, "name")?.text;
    const isOfObject = node.parent?.type === "class_body" && !has("static");
    const what = isOfObject
      ? about(name, has("get") ? "property" : "method")
      : about(owner ? `${owner}.${name}` : name, "function");
    return enter(what, any ? target : target.replace("this, ", ""), "this", "arguments");
  });
  return replaceNodes(text, insertions);
}

/** After any directive, which counts only at the very start. */
function startOfBody(node: Syntax): number | undefined {
  const body = fieldOf(node, "body");
  const [first] = body?.children ?? [];
  return first && /^["']use strict["']/.test(first.text) ? first.end : body && body.start + 1;
}

function insert(at: number, text: string): Replacement {
  return { node: { start: at, end: at }, text };
}
