import type { Answer, Call, Value } from "../../runners/insight.ts";
import type { Language } from "../../syntax/parse.ts";
import { renderAnswer, renderValue } from "./rendering.ts";

/** One input to put to both candidates. */
export interface Question {
  /** The JSON of the seen call that it varies. */
  readonly seed: string;
  readonly call: Call;
  readonly text: string;
  readonly isOrdinary: boolean;
}

export interface Difference {
  readonly question: Question;
  readonly answers: [string, string];
  /** The lower, the plainer the case that it makes to a reader. */
  readonly obscurity: number;
}

/** What code raises on input that nobody thought about. Any other error is an answer that somebody wrote. */
const accidents = /^(Index|Key|ZeroDivision|Type|Attribute|UnboundLocal|Name|Reference|Overflow)Error$|^StopIteration$/;

export function differenceIn(question: Question, a: Answer, b: Answer, language: Language): Difference | undefined {
  const { call, text, isOrdinary } = question;
  const same = (x: Value | undefined, y: Value | undefined): boolean =>
    !!x && !!y && renderValue(x, language, "canonical") === renderValue(y, language, "canonical");
  const bothReturn = a.ending === "returned" && b.ending === "returned";
  const changed = bothReturn ? [...call.args.keys()].filter((index) => !same(a.args[index], b.args[index])) : [];
  const sameValue = bothReturn && same(a.value, b.value);
  if ((sameValue && changed.length === 0) || (a.ending !== "returned" && b.ending !== "returned")) return undefined;
  // One fix may crash where the other happens to return, on input that neither was meant for.
  if ([a, b].some(isAccident) && !(isOrdinary && call.direct)) return undefined;

  const answers: [string, string] = [
    renderAnswer(a, call, changed, language),
    renderAnswer(b, call, changed, language),
  ];
  const drawbacks = [!bothReturn, sameValue, !call.direct, !isOrdinary].filter(Boolean).length;
  const length = text.length + Math.max(answers[0].length, answers[1].length) / 4;
  return { question, answers, obscurity: (bothReturn ? 0 : 1000) + 100 * drawbacks + length };
}

function isAccident(answer: Answer): boolean {
  if (answer.ending === "returned") return answer.value.kind === "opaque" && /^nan$/i.test(answer.value.text);
  return answer.ending === "endless" || accidents.test(answer.error);
}
