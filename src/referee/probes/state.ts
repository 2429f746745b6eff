import type { TestResult } from "../../runners/runner.ts";
import { rememberedWeakly } from "../../support/collections.ts";
import { assignedBy, isMember, namesIn, rootName } from "../../syntax/names.ts";
import { parseSource, type Syntax } from "../../syntax/parse.ts";
import { ancestors, calleeOf, descendants, fieldOf, isFunction, isSuiteBody } from "../../syntax/walk.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { AddedCode } from "../screen/added-code.ts";

/** A place where code remembers earlier calls, or depends on chance. */
export interface State {
  readonly name: string;
  readonly line: number;
  /** It files results under keys, as a cache does. */
  readonly isCache: boolean;
}

const mutators =
  /\.(add|append|push|set|setdefault|update|insert|extend|pop|shift|unshift|remove|delete|clear|discard|next|put|fetch_\w+|swap|store|Add|Store|Swap|Do|(in|de)crementAndGet|getAnd\w+)$/;
const chance =
  /(^|\.)(random\w*|choice|shuffle|sample|rand(int|range)|getrandbits|urandom|uuid4|now|time(_ns)?|monotonic|perf_counter|hrtime|getpid|hash|id|getRandomValues)$|^(rand\.\w+|time\.Now|os\.Getpid|System\.(nanoTime|currentTimeMillis|identityHashCode))$|\b(rand::\w+|thread_rng|(Instant|SystemTime)::now|process::id|RandomState::new)\b|[rR]andom(\(\))?\.next\w+$/;

/** State that the patch brings in, and that the file did not have before. */
export function newStateIn(code: readonly AddedCode[]): (State & { readonly file: string })[] {
  return code.flatMap(({ file, before, after, lines }) => {
    const known = new Set((before ? stateIn(before) : []).map(({ name }) => name));
    return stateIn(after).flatMap((state) =>
      lines.has(state.line) && !known.has(state.name) ? [{ ...state, file }] : [],
    );
  });
}

/** A look at a random source, the clock or an address. */
export function isChance(node: Syntax): boolean {
  return chance.test(calleeOf(node)) || /^(new Date\(\)|process\.pid)$/.test(node.text);
}

/** Whether the files of the failing tests look at chance anywhere but in the bodies of their other tests. */
export async function drawOnChance(results: readonly TestResult[], files: Snapshot): Promise<boolean> {
  const nameOf = ({ family }: TestResult): string | undefined => family.split("::").at(-1);
  for (const [path, tests] of Map.groupBy(
    results.filter(({ kind }) => kind === "test"),
    ({ file }) => file,
  )) {
    const failing = new Set(tests.filter(({ outcome }) => outcome === "failed").map(nameOf));
    const text = failing.size > 0 ? files.text(path) : "";
    const mayHold = text.match(/\w+/g)?.some((word) => chance.test(word) || word === "Date" || word === "pid");
    const tree = mayHold ? await parseSource(path, text) : undefined;
    const others = new Set(tests.map(nameOf).filter((name) => !failing.has(name)));
    const isOtherTest = (node: Syntax): boolean => isFunction(node) && others.has(fieldOf(node, "name")?.text ?? "");
    if (tree && descendants(tree, (node) => !isOtherTest(node)).some(isChance)) return true;
  }
  return false;
}

export function stateIn(tree: Syntax): State[] {
  return descendants(tree).flatMap((node): State[] => {
    const at = (name: string, isCache = false): State[] => [{ name, line: node.line, isCache }];
    const callee = calleeOf(node);
    if (isChance(node)) return at(callee || node.text);
    if (node.type === "decorator" && /cache|memo/i.test(node.text)) return at(node.text, true);
    if (node.type === "global_statement") return [...namesIn(node)].flatMap((name) => at(name));

    const assigned = /assignment|^(update_expression|(inc|dec)_statement)$/.test(node.type) ? assignedBy(node) : [];
    const changed = [
      ...(mutators.test(callee) ? [node] : []),
      ...(callee === "next" ? (fieldOf(node, "arguments")?.children.slice(0, 1) ?? []) : []),
      // In Python, assigning to a plain name makes a local.
      ...assigned.filter((target) => tree.type !== "module" || isMember(target)),
    ];
    const scopes =
      changed.length > 0 ? ancestors(node).filter((above) => isFunction(above) && !isSuiteBody(above)) : [];
    const isKeyed = (target: Syntax): boolean =>
      /\.(set|setdefault|add)$/.test(callee) || (/^subscript/.test(target.type) && /^assignment/.test(node.type));
    const lasting = changed.filter(
      (target) => scopes.length > 0 && !scopes.some((scope) => isLocal(rootName(target), scope)),
    );
    return lasting.flatMap((target) => at(rootName(target), isKeyed(target)));
  });
}

function isLocal(name: string, scope: Syntax): boolean {
  const parameters = fieldOf(scope, "parameters") ?? fieldOf(scope, "parameter");
  const receiver = fieldOf(scope, "receiver") ?? parameters?.children.find(({ type }) => type === "self_parameter");
  if (receiver?.text.match(/\w+/g)?.includes(name)) return true;
  // A mutable default is made once, and outlives the call.
  const hasLastingDefault = parameters?.children.some(
    ({ type, text }) => type === "default_parameter" && text.startsWith(name) && /[[{(]/.test(text),
  );
  if (name === "this" || (parameters && namesIn(parameters).has(name))) return name !== "cls" && !hasLastingDefault;
  return variablesOf(scope).has(name);
}

/** One function may wrap a whole library, and each change inside it asks again. */
const variablesOf = rememberedWeakly((scope: Syntax): ReadonlySet<string> => {
  const declared = descendants(scope)
    .filter(({ type }) =>
      /^(variable_declarator|for_in_statement|assignment|for_statement|as_pattern|(short_var|let)_declaration|var_spec)$/.test(
        type,
      ),
    )
    .flatMap(assignedBy)
    .filter(({ parent }) => !/_expression$/.test(parent?.type ?? ""));
  return new Set(declared.map(({ text }) => text));
});
