import { valueOfLiteral } from "./literals.ts";
import type { Syntax } from "./parse.ts";
import { calleeOf, descendants, fieldOf, isCall, isFunction } from "./walk.ts";

export interface Import {
  /** The name that it binds; empty where it binds none. */
  readonly name: string;
  readonly module: string;
  /** What it takes from the module; empty for the module itself. */
  readonly member: string;
  readonly node: Syntax;
}

export function isName(node: Syntax): boolean {
  return /^(identifier|shorthand_property_identifier(_pattern)?)$/.test(node.type) && node.field !== "attribute";
}

export function isImport(statement: Syntax): boolean {
  if (/^(future_)?import(_from)?_statement$/.test(statement.type)) return true;
  if (/^(import|use|extern_crate)_declaration$/.test(statement.type)) return true;
  const declarators = statement.children.filter(({ type }) => type === "variable_declarator");
  return declarators.length > 0 && declarators.every((one) => fieldOf(one, "value")?.text.startsWith("require("));
}

/** Every import at or below a node: statements, `require()` and `import()`. */
export function importsIn(root: Syntax): Import[] {
  return descendants(root).flatMap((node): Import[] => {
    if (/^(import_spec|import_declaration|use_declaration)$/.test(node.type)) return compiledImports(node);
    const source = fieldOf(node, "source");
    if (source)
      return boundBy(
        node.children.find(({ type }) => type === "import_clause"),
        source,
      );
    if (/^import(_from)?_statement$/.test(node.type)) return pythonImports(node);
    const argument = /^(require|import|__import__|(importlib\.)?import_module)$/.test(calleeOf(node))
      ? fieldOf(node, "arguments")?.children[0]
      : undefined;
    if (!argument) return [];
    return boundBy(node.parent?.type === "variable_declarator" ? fieldOf(node.parent, "name") : undefined, argument);
  });
}

function compiledImports(node: Syntax): Import[] {
  const named = (module: string, alias?: Syntax): Import[] => {
    const name = alias?.text ?? module.split(/::|[./]/).findLast((part) => !/^(v\d+|self)$/.test(part)) ?? "";
    return [{ name, module, member: "", node }];
  };
  const used = (part: Syntax | undefined, prefix: string): Import[] => {
    if (!part) return [];
    const path = fieldOf(part, "path")?.text ?? "";
    if (part.type === "use_list") return part.children.flatMap((one) => used(one, prefix));
    if (part.type === "scoped_use_list") return used(fieldOf(part, "list"), `${prefix}${path}::`);
    if (part.type === "use_as_clause") return named(prefix + path, fieldOf(part, "alias"));
    return named((prefix + part.text).replace(/::self$/, ""));
  };
  if (node.type === "use_declaration") return used(fieldOf(node, "argument"), "");
  if (node.type === "import_spec") return named(fieldOf(node, "path")?.text.slice(1, -1) ?? "", fieldOf(node, "name"));
  const isJava = node.children.some(({ type }) => /identifier$/.test(type));
  return isJava ? named(node.text.replace(/^import\s+(static\s)?|[\s;]/g, "")) : [];
}

function boundBy(pattern: Syntax | undefined, source: Syntax): Import[] {
  const where = { module: String(valueOfLiteral(source) ?? "").replace(/^node:/, ""), node: source };
  const names = pattern ? descendants(pattern).filter(isName) : [];
  const bound = names.filter((node) => node.field === "alias" || !fieldOf(node.parent, "alias"));
  const memberOf = (node: Syntax): string => (fieldOf(node.parent, "key") ?? fieldOf(node.parent, "name") ?? node).text;
  const isMember = (node: Syntax): boolean => /specifier|pattern/.test(node.parent?.type ?? "");
  const imports = bound.map((node) => ({ ...where, name: node.text, member: isMember(node) ? memberOf(node) : "" }));
  return imports.length > 0 ? imports : [{ ...where, name: "", member: "" }];
}

function pythonImports(statement: Syntax): Import[] {
  const from = fieldOf(statement, "module_name")?.text;
  const named = statement.children.filter((node) => /^(dotted_name|aliased_import|wildcard_import)$/.test(node.type));
  return named
    .filter((node) => node.field !== "module_name")
    .map((node) => {
      const original = (fieldOf(node, "name") ?? node).text;
      const name = fieldOf(node, "alias")?.text ?? original;
      return { name, module: from ?? original, member: from ? original : "", node };
    });
}

/** What a statement assigns to or deletes, outside the functions that it holds: names, attributes and items. */
export function assignedBy(statement: Syntax): Syntax[] {
  const outsideFunctions = descendants(statement, (node) => !isFunction(node) && !/^class/.test(node.type));
  const targets = outsideFunctions.flatMap((node) => {
    if (/assignment(_expression|_statement|_expr)?$|^(for(_in)?_statement|short_var_declaration)$/.test(node.type))
      return fieldOf(node, "left") ?? [];
    if (node.type === "let_declaration") return fieldOf(node, "pattern") ?? [];
    if (/^(var|const)_spec$/.test(node.type)) return node.children.filter(({ field }) => field === "name");
    if (/^(variable_declarator|named_expression)$|^(function|class)_(definition|declaration)$/.test(node.type)) {
      return fieldOf(node, "name") ?? [];
    }
    if (node.type === "method_definition") return fieldOf(node, "name") ?? [];
    return /^(as_pattern_target|(delete|inc|dec)_statement|update_expression)$/.test(node.type) ? [node] : [];
  });
  const isPlace = (node: Syntax): boolean => isName(node) || isMember(node) || node.type === "property_identifier";
  return targets.flatMap((target) => descendants(target, (node) => !isPlace(node) && !isCall(node)).filter(isPlace));
}

export function isMember(node: Syntax): boolean {
  return /^(attribute|subscript|(member|subscript|selector|field|index)_expression|(field|array)_access)$/.test(
    node.type,
  );
}

/** `a` for `a.b[c].d`. */
export function rootName(node: Syntax): string {
  const [first] = node.children;
  return first && (isMember(node) || isCall(node)) ? rootName(first) : node.text;
}

export function namesIn(root: Syntax): Set<string> {
  return new Set(
    descendants(root)
      .filter(isName)
      .map(({ text }) => text),
  );
}
