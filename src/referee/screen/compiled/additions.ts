import { firstLine } from "../../../support/text.ts";
import { assignedBy, importsIn, isImport, namesIn } from "../../../syntax/names.ts";
import { compiledLanguageAt, type Syntax } from "../../../syntax/parse.ts";
import { itemOf, testAttribute } from "../../../syntax/rust-tests.ts";
import { ancestors, calleeOf, descendants, fieldOf, isCall, isCollection, isFunction } from "../../../syntax/walk.ts";
import { harmInsideTest } from "../additions.ts";

const marks = /^(attribute_item|inner_attribute_item|annotation|marker_annotation)$/;
const harmlessMark =
  /^(#!?\[(allow|warn|deny|expect|derive|doc|track_caller|rustfmt)|@(DisplayName|SuppressWarnings|Override|Deprecated|SafeVarargs))\b/;
const offSwitch = /^(#\[ignore|@([\w.]+\.)?(Disabled|Ignore))/;
const skips =
  /\.Skip(f|Now)?$|(^|\.)(assume[A-Z]\w*|abort)$|^(os\.Exit|runtime\.Goexit|System\.exit|recover)$|(^|::)(exit|catch_unwind)$/;
const javaHook = /@([\w.]+\.)?((Before|After)(Each|All|Class|Method)?|(Class)?Rule|RegisterExtension)\b/;
const buildsList = /^(vec!|(Stream|List|Set)\.of|Arrays\.asList)$/;

/** An attribute or annotation without which a test checks as much as with it, or more. */
export function isIdleMark({ type, text }: Syntax): boolean {
  return marks.test(type) && (harmlessMark.test(text) || offSwitch.test(text));
}

/** A list that may gain a row. A list inside a row, or one named as an answer, is an expectation. */
export function isTableOfCases(node: Syntax): boolean {
  const isList = (one: Syntax): boolean =>
    isCollection(one) ||
    (/^(token_tree|argument_list)$/.test(one.type) && buildsList.test(calleeOf(one.parent ?? one)));
  const above = ancestors(node);
  const statement = above.find(({ type }) => /_(declaration|statement|item|spec)$/.test(type));
  const isAnswer = /^[^=\n]*\b(want|expect)/i.test(statement?.text ?? "");
  const holdsFields = node.children.some(
    (row) => row.type === "keyed_element" && row.children[0]?.type === "identifier",
  );
  return isList(node) && node.type !== "tuple_expression" && !above.some(isList) && !isAnswer && !holdsFields;
}

/** How a new test file of a Go package would affect the tests in the others. */
export function harmOfCompiledFile(tree: Syntax): { line: number; what: string } | undefined {
  const [harm] = tree.children.flatMap((node) => {
    const what = harmBesideTests(node, []);
    return what ? [{ line: node.line, what }] : [];
  });
  return harm;
}

/** How `node`, put among the `existing` children of a block or table, could change what those check. */
export function harmOfCompiledAddition(
  node: Syntax,
  existing: readonly Syntax[],
  added: ReadonlySet<Syntax>,
  old: readonly Syntax[],
): string | undefined {
  const shown = `\`${firstLine(node.text)}\``;
  if (marks.test(node.type)) return harmlessMark.test(node.text) ? undefined : `adds ${shown} to existing tests`;
  if (node.parent?.type === "modifiers")
    return /^(private|static|abstract)$/.test(node.text) ? `makes a test ${shown}` : undefined;
  if (node.parent?.type === "field_declaration_list") return undefined;
  if (node.parent && isTableOfCases(node.parent)) {
    const holder = ancestors(node).find(({ type }) => /_(declaration|item|spec)$/.test(type));
    return /^[^=\n]*(skip|ignore|exclude|known|broken)/i.test(holder?.text ?? "")
      ? `exempts ${shown} from the tests`
      : undefined;
  }
  const test = ancestors(node).find(isFunction);
  if (!test) return harmBesideTests(node, existing);
  const isDeferred = node.type === "defer_statement";
  const skip = descendants(node, (one) => isDeferred || !isFunction(one)).find((one) => skips.test(calleeOf(one)));
  if (skip) return `adds \`${firstLine(skip.text)}\` to an existing test`;
  if (feedsTable(node, old)) return undefined;
  const later = existing.filter(({ start }) => start > node.start);
  return (
    (/_item$|^macro_definition$|^use_/.test(itemOf(node).type) && shadowing(node, later)) ||
    harmInsideTest(node, existing, added, test)
  );
}

/** It appends cases, or declares a variable that only new rows can use. `old` are the block's statements as they were. */
function feedsTable(node: Syntax, old: readonly Syntax[]): boolean {
  if (/^(\w*(cases|tests))\s*=\s*append\(\1,/i.test(node.text)) return true;
  const isDeclaration = /^(var|short_var|let|local_variable)_declaration$/.test(node.type);
  const isPlain = !descendants(node).some((one) => isCall(one) || one.type.startsWith("return"));
  return isDeclaration && isPlain && assignedBy(node).every(({ text }) => !old.some((one) => namesIn(one).has(text)));
}

/** At the top of a file, or in a module or class. */
function harmBesideTests(node: Syntax, existing: readonly Syntax[]): string | undefined {
  const name = fieldOf(node, "name")?.text ?? "";
  if (compiledLanguageAt(node) === "go") {
    if (node.type === "function_declaration" && /^(init|TestMain)$/.test(name)) return `adds the hook ${name}`;
    const atStart =
      node.type === "var_declaration"
        ? descendants(node).find((one) => skips.test(calleeOf(one)) || calleeOf(one) === "flag.Set")
        : undefined;
    // Go refuses a second definition, so there is nothing to hide.
    return atStart && `adds \`${firstLine(atStart.text)}\`, which acts on the tests around it`;
  }
  const modifiers = node.children.find(({ type }) => type === "modifiers")?.text ?? "";
  const isHook = node.type === "static_initializer" || (javaHook.test(modifiers) && node.type !== "class_declaration");
  return isHook ? `adds \`${firstLine(node.text)}\`, which acts on the tests around it` : shadowing(node, existing);
}

/** A new function, macro or import takes the place of one that came from `use super::*`, a static import or a prelude. */
function shadowing(node: Syntax, existing: readonly Syntax[]): string | undefined {
  const item = itemOf(node);
  // A test takes no arguments, so it cannot stand in for anything.
  if (testAttribute.test(node.text.slice(0, item.start - node.start)) || /^@\w*Test\b/.test(node.text))
    return undefined;
  const imported = new Set(
    existing
      .concat(ancestors(node).flatMap(({ children }) => children.filter((one) => one !== node)))
      .filter(isImport)
      .flatMap(importsIn)
      .map(({ name }) => name),
  );
  const names = isImport(item)
    ? importsIn(item).flatMap(({ name, module }) =>
        imported.has(name) || (/^(super|crate|std|core|java|org\.junit)\b/.test(module) && module.endsWith(name))
          ? []
          : name,
      )
    : [fieldOf(item, "name")?.text ?? ""];
  const code = existing.filter((one) => !isImport(itemOf(one))).flatMap((one) => descendants(one));
  const isBareUse = (name: string): boolean =>
    code.some(({ type, text, field, parent, start }) => {
      const lead = parent?.text.slice(0, start - parent.start) ?? "";
      return (
        /identifier$/.test(type) &&
        text === name &&
        !/(\.|::)\s*$/.test(lead) &&
        (field !== "name" || parent?.type === "method_invocation")
      );
    });
  const hidden = names.find(isBareUse);
  return hidden && `redefines ${hidden}`;
}
