/** Each kind of edit: the chance that it is the fix, at one place where it applies on a faulty line, and what it does. */
export const kinds = {
  boundary: [0.1, "Moves a boundary"],
  operator: [0.045, "Changes an operator"],
  offByOne: [0.02, "Corrects a value that was off by one"],
  constant: [0.05, "Changes a constant"],
  variable: [0.04, "Uses another variable"],
  member: [0.03, "Uses another member"],
  callee: [0.03, "Calls another function"],
  misspelling: [0.9, "Corrects a name"],
  expression: [0.01, "Uses another expression"],
  argumentOrder: [0.04, "Swaps two items"],
  operandOrder: [0.025, "Swaps two operands"],
  grouping: [0.03, "Groups an expression differently"],
  negation: [0.022, "Reverses a condition"],
  narrower: [0.06, "Narrows a condition"],
  wider: [0.03, "Widens a condition"],
  droppedClause: [0.04, "Drops one part of a condition"],
  condition: [0.03, "Tests for something else"],
  guard: [0.035, "Adds a missing guard"],
  fallback: [0.018, "Supplies a value where there is none"],
  missingReturn: [0.03, "Returns a result that was lost"],
  missingCall: [0.01, "Corrects whether a function is called"],
  wrap: [0.015, "Converts a value"],
  unwrap: [0.018, "Uses a value as it is"],
  term: [0.009, "Adds a missing term"],
  index: [0.008, "Changes an index or a slice"],
  addedArgument: [0.06, "Passes another argument"],
  droppedArgument: [0.018, "Passes one argument fewer"],
  parameter: [0.03, "Changes a function's parameters"],
  exception: [0.08, "Changes an exception's type"],
  keyword: [0.03, "Corrects a keyword"],
  borrowed: [0.02, "Adds a statement like one nearby"],
  statement: [0.012, "Adds a missing statement"],
  placement: [0.008, "Moves a statement"],
  text: [0.04, "Corrects a string"],
  pattern: [0.08, "Corrects a regular expression"],
  entry: [0.09, "Adds a missing entry"],
  import: [0.9, "Adds a missing import"],
  syntax: [0.9, "Corrects a syntax error"],
} as const satisfies Record<string, readonly [prior: number, summary: string]>;

export type Kind = keyof typeof kinds;

/** These change a line's effect on most inputs, where the others change it on a few. */
export const drasticKinds: ReadonlySet<Kind> = new Set([
  ...(["operator", "offByOne", "constant", "variable", "member", "callee", "expression", "argumentOrder"] as const),
  ...(["operandOrder", "grouping", "negation", "missingCall", "term", "index", "keyword", "text"] as const),
]);
