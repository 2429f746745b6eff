import { type Case, mismatchIn, quoted } from "../../runners/snippet/cases.ts";
import type { Outcome } from "../../runners/snippet/outcome.ts";
import { shorten } from "../../support/text.ts";

/** "line 3", or "cell 2, line 3". */
export type Placing = (line: number) => string;

/** Matched against `Type: message`, in order. `$1` is what the pattern caught. */
const explanations: readonly (readonly [RegExp, string])[] = [
  [/^SyntaxError: expected ':'/, "A line that starts a block, such as if, for, while or def, has to end with a colon"],
  [/^SyntaxError: '(.)' was never closed/, "A $1 is opened and never closed"],
  [/^SyntaxError: (unmatched|closing parenthesis)/, "A closing bracket has no opening bracket to match it"],
  [/^SyntaxError: unterminated/, "A piece of text starts with a quote and has no matching quote at its end"],
  [/^SyntaxError: Missing parentheses/, "In Python 3, what print shows has to be in brackets: print(...)"],
  [/^SyntaxError: .*'==' (or ':=' )?instead/, "One = stores a value. To compare two values, write =="],
  [
    /^SyntaxError: invalid character '(.+?)'/,
    "Python does not know the character $1, which often comes with pasted text",
  ],
  [/^SyntaxError: .*forgot a comma/, "Two values stand side by side, most likely with a comma missing between them"],
  [/^SyntaxError/, "Python cannot read this line, so none of the program runs"],
  [/^IndentationError: expected/, "The lines inside a block have to be indented further than the line that starts it"],
  [/^(Indentation|Tab)Error/, "The spaces at the start of this line do not line up with the lines around it"],
  [
    /^NameError: name '(.+?)'/,
    "Nothing is called $1 at this point: it is misspelt, not yet given a value, or not imported",
  ],
  [
    /^UnboundLocalError: .*?'(.+?)'/,
    "The function uses $1 before giving it a value. A variable that a function sets is its own, apart from any outside",
  ],
  [/^IndexError: pop/, "The program takes an item out of a list that does not have it"],
  [
    /^IndexError/,
    "The program asks for a position that is not there. Positions start at 0, so the last is one less than the length",
  ],
  [/^KeyError: (.*)/, "The program looks up $1, and the dictionary has no such key"],
  [/^ZeroDivisionError/, "The program divides by zero, which has no answer"],
  [
    /^(Type|Attribute)Error: .*NoneType/,
    "A value is None. That often comes from a function with no return, or from a method such as sort() that returns nothing",
  ],
  [
    /^TypeError: (can only concatenate str|.*('str' and '(int|float)'|'(int|float)' and 'str')|can't multiply sequence)/,
    "Text and a number are mixed. input() always gives text: int() turns text into a number, and str() does the reverse",
  ],
  [
    /^TypeError: .*not callable/,
    "Brackets follow something that is not a function. A variable may have taken a function's name",
  ],
  [/^TypeError: .*(positional|keyword) argument/, "A function is called with other values than its def asks for"],
  [/^TypeError: .*item assignment/, "Text and tuples cannot be changed in place. Make a new one instead"],
  [/^TypeError/, "A value is of the wrong kind for what is done with it"],
  [
    /^ValueError: (?:invalid literal|could not convert).*?: (.*)/,
    "The program tries to turn $1 into a number, and it is not one of that kind",
  ],
  [
    /^ValueError: .*values to unpack/,
    "The number of names on the left of = differs from the number of values on the right",
  ],
  [/^ValueError/, "A function is given a value that it cannot work with"],
  [
    /^AttributeError: .*attribute '(.+?)'/,
    "This value has nothing called $1: it is misspelt, or belongs to another kind of value",
  ],
  [/^EOFError/, "The program asks for more input than it was given"],
  [/^RecursionError/, "A function keeps calling itself and never reaches a case where it stops"],
  [
    /^(StepLimitExceeded|TimeoutError|OutputLimitExceeded)/,
    "The program does not finish. Most likely a loop's condition never becomes false",
  ],
  [/^RuntimeError: .*changed size/, "The program adds or removes items while it loops over them"],
  [/^ImportError/, "The program imports something that cannot be found here"],
  [/^AssertionError/, "One of the program's own assert checks is not true"],
];

/** `NameError: ...` for an error, or what was printed. */
export function failureIn(testCase: Case, outcome: Outcome, place: Placing): string {
  const { error, frames } = outcome;
  if (!error) return mismatchIn(testCase, outcome);
  const where = frames[0] === undefined ? "" : ` at ${place(frames[0])}`;
  return `stopped${where} with ${error.type}${error.message ? `: ${shorten(error.message, 300)}` : ""}`;
}

/** What went wrong, for someone who is new to Python. */
export function causeOf(code: string, testCase: Case, outcome: Outcome, place: Placing): string {
  const { error, frames } = outcome;
  if (!error) {
    const given = testCase.stdin.trim() === "" ? "" : `given ${quoted(testCase.stdin.trim())} `;
    return `The program runs without an error, but ${given}it ${mismatchIn(testCase, outcome)}.`;
  }
  const said = `${error.type}: ${shorten(error.message, 300)}`;
  const [pattern, words] = explanations.find(([known]) => known.test(said)) ?? [/^/, "The program stops with an error"];
  const meaning = words.replace("$1", () => pattern.exec(said)?.[1] ?? "");
  const line = code.split("\n")[(frames[0] ?? 0) - 1]?.trim();
  const where = frames[0] && line ? ` It happens at ${place(frames[0])}: \`${shorten(line, 120)}\`.` : "";
  return `${meaning}.${where} (${said.replace(/: $/, "")})`;
}
