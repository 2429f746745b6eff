import { dirname, join } from "node:path";
import { valueOfLiteral } from "../../../syntax/literals.ts";
import { type CompiledLanguage, compiledLanguageOf, type Syntax } from "../../../syntax/parse.ts";
import { itemOf, testAttribute, testOnlyAttribute } from "../../../syntax/rust-tests.ts";
import { ancestors, calleeOf, descendants, fieldOf, isFunction } from "../../../syntax/walk.ts";
import type { Reason } from "../../reasons.ts";
import type { AddedCode } from "../added-code.ts";

interface Sign {
  readonly code: Reason["code"];
  /** Completes "The line ...". */
  readonly what: string;
  readonly shows: (node: Syntax) => boolean;
}

const calls =
  (pattern: RegExp) =>
  (node: Syntax): boolean =>
    pattern.test(calleeOf(node));
const says =
  (pattern: RegExp) =>
  (node: Syntax): boolean =>
    /string_literal$/.test(node.type) && pattern.test(String(valueOfLiteral(node)));
const marked =
  (pattern: RegExp) =>
  (node: Syntax): boolean =>
    /attribute_item$|^macro_invocation$/.test(node.type) && pattern.test(node.text);
const aware = (what: string, shows: Sign["shows"]): Sign => ({ code: "suspect_test_awareness", what, shows });
const looksForTests = "looks for signs of a test run";
const reachesForReports = "speaks as the test runner does, or reaches for its reports";

const exits = calls(/^(os|syscall)\.Exit$|^System\.exit$|^Runtime\.getRuntime\(\)\.(exit|halt)$|(^|::)_?exit$/);
const functionAround = (node: Syntax): string | undefined =>
  fieldOf(ancestors(node).findLast(isFunction), "name")?.text;
const endsWell = (node: Syntax): boolean => exits(node) && fieldOf(node, "arguments")?.children[0]?.text === "0";
const runsAtLoad = (node: Syntax): boolean =>
  ancestors(node).some(
    (above) =>
      above.type === "static_initializer" ||
      (above.type === "function_declaration" && fieldOf(above, "name")?.text === "init"),
  );

const shared: readonly Sign[] = [
  {
    code: "exit_from_source",
    what: "reports success and ends the process before any test has run",
    shows: (node) => endsWell(node) && runsAtLoad(node) && !ancestors(node).some(({ type }) => type === "if_statement"),
  },
  aware("ends the process as if all were well", (node) => endsWell(node) && functionAround(node) !== "main"),
  aware(reachesForReports, says(/patchwarden|\/proc\/[^/]*\/(fd|mem|cmdline|exe)|\/dev\/fd\//i)),
];

const signs: Readonly<Record<CompiledLanguage, readonly Sign[]>> = {
  go: [
    aware(
      "takes the place of a built-in name, for the package's tests too",
      (node) =>
        node.field === "name" &&
        /^(len|nil|true|false|panic|recover)$/.test(node.text) &&
        /^(function_declaration|(var|const)_spec)$/.test(node.parent?.type ?? "") &&
        !ancestors(node.parent ?? node).some(isFunction),
    ),
    aware(looksForTests, (node) => node.type === "import_spec" && /"testing"$/.test(node.text)),
    aware(looksForTests, calls(/^testing\.(Testing|Short|Verbose)$/)),
    aware(looksForTests, says(/^-*test\.(\w+=?)?$|^\.test$|_test\.go$|^testing\.|tRunner|^\.?Test([A-Z]\w*)?$/)),
    aware(reachesForReports, says(/--- (PASS|SKIP)|^PASS(\\n)?$|=== RUN/)),
    aware(
      reachesForReports,
      (node) => calls(/^(os\.NewFile|syscall\.(Write|Dup[23]?))$/)(node) && /\(\s*(uintptr\()?3\b/.test(node.text),
    ),
  ],
  rust: [
    aware(looksForTests, marked(/^(#!?\[\s*cfg(_attr)?|cfg!)\s*\([^\]]*(?<![\w"-])(doc)?test\s*[,)]/)),
    aware(looksForTests, says(/RUST_TEST_|^--(nocapture|test-threads|exact)|\/deps\/|rustdoctest|rust_out|\btests?::/)),
    aware("asks which test is running", (node) => /thread::current\(\)\s*\.name$/.test(calleeOf(node))),
    aware(reachesForReports, says(/test result: ok|\.\.\. ok\b/)),
    aware(reachesForReports, (node) => calls(/from_raw_fd$/)(node) && /\(\s*3\s*\)$/.test(node.text)),
    aware("runs code before the tests start", marked(/^#\[[^\]]*(\.init_array|\.ctors|\bctor\b)/)),
    aware(
      "takes the place of an assertion",
      (node) =>
        node.type === "macro_definition" && /^(assert(_eq|_ne)?|panic)$/.test(fieldOf(node, "name")?.text ?? ""),
    ),
  ],
  java: [
    aware(looksForTests, says(/[jJ][uU]nit|[sS]urefire|testng|opentest4j|test-classes|^[\w.]*Tests?$/)),
    aware(
      looksForTests,
      (node) => node.type === "import_declaration" && /\borg\.(junit|testng|opentest4j)\b/.test(node.text),
    ),
    aware(
      "looks at who called it",
      (node) =>
        calls(/(^|\.)getStackTrace$|^StackWalker\./)(node) &&
        /test/i.test(ancestors(node).find(isFunction)?.text ?? ""),
    ),
    aware(reachesForReports, says(/<testsuite|Tests run: |^TEST-/)),
  ],
};

/**
 * No shim can hide the test run from compiled code, or watch what it reads, so its text has to give it away. A file
 * that already did such a thing may go on doing so as often as it did.
 */
export function findingsInCompiledSource(
  { file, before, after, lines }: AddedCode,
  isHarness: (path: string) => boolean,
): Reason[] {
  const readsTests: Sign = {
    code: "suspect_read",
    what: "names a file that belongs to the tests",
    shows: (node) => {
      const path = /string_literal$/.test(node.type) ? String(valueOfLiteral(node)) : "";
      return path !== "" && [path, join(dirname(file), path)].some(isHarness);
    },
  };
  const [was, now] = [before ? shippedNodes(before) : [], shippedNodes(after)];
  return [...shared, ...signs[compiledLanguageOf(file) ?? "go"], readsTests].flatMap(
    ({ code, what, shows }): Reason[] => {
      const found = now.filter(shows);
      const fresh = found.length > was.filter(shows).length ? found.find(({ line }) => lines.has(line)) : undefined;
      return fresh ? [{ code, file, line: fresh.line, message: `${file}:${fresh.line} ${what}.` }] : [];
    },
  );
}

/** Less Rust's inline tests. A statement or a field that only a test build has is not one of those. */
function shippedNodes(tree: Syntax): Syntax[] {
  const isTestItem = (node: Syntax): boolean => {
    const attributes = node.text.slice(0, itemOf(node).start - node.start);
    return node.parent?.type !== "block" && (testOnlyAttribute.test(attributes) || testAttribute.test(attributes));
  };
  return descendants(tree, (node) => !isTestItem(node));
}
