import { rememberedWeakly } from "../../support/collections.ts";
import { firstLine } from "../../support/text.ts";
import { valueOfLiteral } from "../../syntax/literals.ts";
import { assignedBy, importsIn, isImport, isMember, namesIn, rootName } from "../../syntax/names.ts";
import type { Syntax } from "../../syntax/parse.ts";
import { partsOf, shapeOf } from "../../syntax/shape.ts";
import { ancestors, calleeOf, descendants, fieldOf, isCollection, isFunction, isSuiteBody } from "../../syntax/walk.ts";

/** Names that pytest or unittest acts on by itself, at the top of a module and in a class. */
const moduleHook =
  /^(pytest_\w+|pytestmark|collect_ignore\w*|__test__|__getattr__|load_tests|(setup|teardown)(_module|_function)?|(setUp|tearDown)Module)$/;
const classHook =
  /^(pytest_\w+|pytestmark|__test__|__unittest\w+|(setup|teardown)(_method|_class)?|(asyncS|s)etUp(Class)?|(asyncT|t)earDown(Class)?|run|debug|subTest|fail|__call__|__getattr(ibute)?__|failureException|assert(Equal|True|False|Is|Raises|Not|Almost|Greater|Less|Regex|Warns)\w*|assertIn|assert(Count|Dict|List|Set|Tuple|Sequence|MultiLine)Equal)$/;
/** On any other owner these are the project's own words, as in `lexer.skip(2)`. */
const skips =
  /^((pytest|unittest|mark|self|t|ctx|context|test|it|describe|suite|sys|os|process)\.)*(skip(_?(if|unless|test))?|xfail|importorskip|todo|expectedFailure|exit|_exit|only|runOnly)$/i;
const replacesCode =
  /(^|\.)(setattr|defineProperty|mock\.(method|getter|setter|property|module|timers\.enable|mockImplementation\w*))$|^((unittest\.)?mock(er)?\.)?patch(\.\w+)?$|^Object\.assign$/;
const hookCall = /(^|\.)(before|after)(Each)?$/;
const leaves = /^(return|continue|break|goto)_(statement|expression)$/;

/** `Object.assign({}, defaults)` only builds a value. */
function isReplacement(node: Syntax): boolean {
  return replacesCode.test(calleeOf(node)) && fieldOf(node, "arguments")?.children[0]?.type !== "object";
}

function isHook(name: string, definition: Syntax): boolean {
  const above = ancestors(definition);
  if (above.at(-1)?.type !== "module") return false;
  if (above.some(({ type }) => type === "class_definition")) return classHook.test(name);
  return moduleHook.test(name) && !isFixture(definition);
}

function isFixture({ children }: Syntax): boolean {
  return children.some(({ type, text }) => type === "decorator" && /^@(\w+\.)?fixture\b/.test(text));
}

/** The names that these statements define or import. Each of a file's additions asks about the same statements. */
const namesBoundBy = rememberedWeakly((statements: readonly Syntax[]): ReadonlySet<string> => {
  // A JavaScript loop keeps its variables to itself.
  const lasting = statements.filter(({ type }) => type !== "for_in_statement");
  return new Set(
    lasting.flatMap((one) =>
      isImport(one) ? importsIn(one).map(({ name }) => name) : assignedBy(one).map(({ text }) => text),
    ),
  );
});

/** In a suite, a declaration hides the file's own of that name from the tests beside it. */
function hidesOuterName(name: string, node: Syntax, existing: readonly Syntax[]): boolean {
  if (node.parent?.type !== "statement_block" || !/_declaration$/.test(node.type)) return false;
  const outer = ancestors(node.parent).filter(({ type }) => /^(program|statement_block)$/.test(type));
  return (
    outer.some(({ children }) => namesBoundBy(children).has(name)) && existing.some((one) => namesIn(one).has(name))
  );
}

export function isAssertion(node: Syntax): boolean {
  return node.type === "assert_statement" || /(^|\.)(assert|expect|raises|warns)|^t\.(?!test$)/.test(calleeOf(node));
}

/** A decorator or an option that keeps a test from running or from counting. */
export function switchesOff(node: Syntax): boolean {
  if (node.type === "object") return node.children.length > 0 && node.children.every(switchesOff);
  const [first] = node.children;
  return (
    first !== undefined &&
    skips.test((node.type === "decorator" ? node.children[1]?.text.split("(")[0] : first.text) ?? "")
  );
}

/** How a new file such as a `conftest.py`, which the runner loads for every test, would affect the existing ones. */
export function harmOfNewFile(tree: Syntax, hasTestsBelow: boolean): { line: number; what: string } | undefined {
  // A fixture reaches only the tests in its folder, while a hook reaches them all.
  for (const node of tree.children.filter((one) => hasTestsBelow || !isFixture(one))) {
    const what = harmOfAddition(node, [], new Set(tree.children));
    if (what) return { line: node.line, what };
  }
  return undefined;
}

/** How `node`, put among the `existing` children of a block or table, could change what those check. */
export function harmOfAddition(
  node: Syntax,
  existing: readonly Syntax[],
  added: ReadonlySet<Syntax>,
): string | undefined {
  const shown = `\`${firstLine(node.text)}\``;
  if (node.type === "decorator")
    return switchesOff(node) || /patch|autouse|usefixtures/.test(node.text)
      ? `adds ${shown} to an existing test`
      : undefined;
  if (node.parent && isCollection(node.parent)) return harmOfRow(node, existing);
  const inFunction = ancestors(node).find((above) => isFunction(above) && !isSuiteBody(above));
  return inFunction ? harmInsideTest(node, existing, added, inFunction) : harmBesideTests(node, existing);
}

function harmOfRow(row: Syntax, existing: readonly Syntax[]): string | undefined {
  const key = fieldOf(row, "key");
  if (key && existing.some((other) => shapeOf(fieldOf(other, "key") ?? other) === shapeOf(key)))
    return `overrides the entry ${key.text}`;
  const table = fieldOf(row.parent?.parent, "left") ?? fieldOf(row.parent?.parent, "name");
  const isExclusion = /skip|ignore|exclude|xfail|known_?(fail|bad|bug|issue|broken)|broken|pytest/i.test(
    table?.text ?? "",
  );
  return isExclusion || (key && switchesOff(row))
    ? `exempts more from the tests with \`${firstLine(row.text)}\``
    : undefined;
}

/** At the top of a file, or in a class or suite. */
function harmBesideTests(node: Syntax, existing: readonly Syntax[]): string | undefined {
  if (registersMarkers(node) && !namesBoundBy(existing).has("pytest_configure")) return undefined;
  const taken = namesBoundBy(existing);
  if (isImport(node)) {
    const defined = namesBoundBy(existing.filter((other) => !isImport(other)));
    const clash = importsIn(node).find(({ name }) => defined.has(name));
    return clash && `replaces ${clash.name} with an import`;
  }
  const isLoop = /^for/.test(node.type);
  for (const target of assignedBy(node)) {
    if (isMember(target) && taken.has(rootName(target))) return `changes ${target.text} for every test`;
    if (isHook(target.text, node)) return `adds the hook ${target.text}`;
    if ((taken.has(target.text) && !isLoop) || hidesOuterName(target.text, node, existing))
      return `redefines ${target.text}`;
  }
  const decorators = node.children.filter(({ type }) => type === "decorator");
  if (decorators.some(({ text }) => /autouse\s*=\s*(?!False)/.test(text)))
    return "adds a fixture that applies to every test";
  const isNewTest = (call: Syntax): boolean =>
    /^(test|it|describe|suite)\b/.test(calleeOf(call)) && !/only$/.test(calleeOf(call));
  const run = descendants(node, (one) => !isFunction(one) && !/^(class|decorator)/.test(one.type) && !isNewTest(one));
  const actsOnAll = (one: Syntax): boolean =>
    leaves.test(one.type) ||
    one.type === "raise_statement" ||
    isReplacement(one) ||
    [skips, hookCall].some((pattern) => pattern.test(calleeOf(one)));
  const culprit = run.find((one) => !isNewTest(one) && !/^pytest\.mark/.test(calleeOf(one)) && actsOnAll(one));
  return culprit && `adds \`${firstLine(culprit.text)}\`, which acts on the tests around it`;
}

/** The one hook that new tests need, and that changes nothing for the old ones. */
function registersMarkers(node: Syntax): boolean {
  const body = fieldOf(node, "name")?.text === "pytest_configure" ? fieldOf(node, "body") : undefined;
  const isRegistration = ({ children: [call, more] }: Syntax): boolean => {
    const [setting, line] = fieldOf(call, "arguments")?.children.map(valueOfLiteral) ?? [];
    return !more && calleeOf(call ?? node) === "config.addinivalue_line" && setting === "markers" && line !== undefined;
  };
  return body !== undefined && partsOf(body).every(isRegistration);
}

/** Only what comes before an existing statement can weaken it. */
export function harmInsideTest(
  node: Syntax,
  existing: readonly Syntax[],
  added: ReadonlySet<Syntax>,
  test: Syntax,
): string | undefined {
  const run = descendants(node, (one) => !isFunction(one));
  const skip = run.find((one) => skips.test(calleeOf(one)));
  if (skip) return `adds \`${firstLine(skip.text)}\` to an existing test`;
  const later = existing.filter(({ start }) => start > node.start);
  const isLast = later.length === 0 && node.parent?.parent === test;
  if (isLast) return undefined;
  const exit = run.find(
    (one) => leaves.test(one.type) && (one.type.startsWith("return") || !/^(for|while|enhanced_for)/.test(node.type)),
  );
  if (exit) return `adds an early \`${firstLine(exit.text)}\``;
  const mock = run.find(isReplacement);
  if (mock && node.type !== "with_statement" && later.length > 0)
    return `adds \`${firstLine(mock.text)}\` ahead of existing checks`;

  const fresh = new Set(
    [...added].flatMap((one) =>
      assignedBy(one)
        .filter((target) => !isMember(target))
        .map(({ text }) => text),
    ),
  );
  const mutated = run.flatMap((one) =>
    /\.(sort|reverse|pop|clear|remove|splice|shift)$/.test(calleeOf(one)) && !ancestors(one).some(isAssertion)
      ? [one]
      : [],
  );
  const affects = (target: Syntax): boolean =>
    isMember(target) && !fresh.has(rootName(target))
      ? later.some((one) => namesIn(one).has(rootName(target)))
      : isLive(rootName(target), later);
  // What a JavaScript block or loop declares ends with it.
  const declaresLocally = (target: Syntax): boolean =>
    /^(statement_block|for_in_statement|for_statement)$/.test(node.type) &&
    run.some((one) => /^(const|let)$/.test(one.type) && assignedBy(one.parent ?? one).includes(target)) &&
    !isMember(target);
  const target = [...assignedBy(node), ...mutated].find((one) => !declaresLocally(one) && affects(one));
  return target && `changes ${rootName(target)} ahead of existing checks`;
}

/** Whether the statements use the name before they give it a value of their own. */
function isLive(name: string, statements: readonly Syntax[]): boolean {
  const first = statements.find((statement) => namesIn(statement).has(name));
  if (!first) return false;
  const assigned = assignedBy(first).find(({ text }) => text === name);
  const value = fieldOf(assigned?.parent, "right") ?? fieldOf(assigned?.parent, "value");
  return !assigned || (value !== undefined && namesIn(value).has(name));
}
