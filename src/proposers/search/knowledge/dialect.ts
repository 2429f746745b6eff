import { rememberedWeakly } from "../../../support/collections.ts";
import type { SourceFile } from "../source-file.ts";

/** How one file spells the things that an edit may add. */
export interface Dialect {
  readonly isPython: boolean;
  readonly and: string;
  readonly or: string;
  readonly not: string;
  readonly equals: string;
  readonly differs: string;
  readonly yes: string;
  readonly no: string;
  readonly nothing: string;
  /** What ends a statement. */
  readonly end: string;
  readonly indent: string;
  quoted(text: string): string;
  lengthOf(atom: string): string;
  isNothing(operand: string): string;
  isSomething(operand: string): string;
  choice(condition: string, then: string, otherwise: string): string;
  /** The lines of an `if` with one statement. */
  when(condition: string, statement: string): string[];
}

export const dialectOf = rememberedWeakly(
  (file: SourceFile): Dialect => (file.language === "python" ? python(file) : javascript(file)),
);

function habitsOf({ text, nodes }: SourceFile): Pick<Dialect, "indent" | "quoted"> {
  const strings = nodes.filter(({ type }) => type === "string");
  const quote = strings.filter((string) => string.text.endsWith("'")).length * 2 > strings.length ? "'" : '"';
  return {
    indent: /^\S.*[:{]\r?\n([ \t]+)\S/m.exec(text)?.[1] ?? "    ",
    quoted: (inner) => `${quote}${inner.replaceAll(quote, `\\${quote}`)}${quote}`,
  };
}

function python(file: SourceFile): Dialect {
  const habits = habitsOf(file);
  return {
    ...habits,
    ...{ isPython: true, and: "and", or: "or", not: "not ", equals: "==", differs: "!=" },
    ...{ yes: "True", no: "False", nothing: "None", end: "" },
    lengthOf: (atom) => `len(${atom})`,
    isNothing: (operand) => `${operand} is None`,
    isSomething: (operand) => `${operand} is not None`,
    choice: (condition, then, otherwise) => `${then} if ${condition} else ${otherwise}`,
    when: (condition, statement) => [`if ${condition}:`, `${habits.indent}${statement}`],
  };
}

function javascript(file: SourceFile): Dialect {
  const statements = file.nodes.filter(({ type }) => /^(expression|return)_statement$|^lexical_decl/.test(type));
  const end = statements.filter(({ text }) => text.endsWith(";")).length * 2 >= statements.length ? ";" : "";
  return {
    ...habitsOf(file),
    ...{ isPython: false, and: "&&", or: "||", not: "!", equals: "===", differs: "!==" },
    ...{ yes: "true", no: "false", nothing: "null", end },
    lengthOf: (atom) => `${atom}.length`,
    isNothing: (operand) => `${operand} == null`,
    isSomething: (operand) => `${operand} != null`,
    choice: (condition, then, otherwise) => `${condition} ? ${then} : ${otherwise}`,
    when: (condition, statement) => [`if (${condition}) ${statement}${end}`],
  };
}
