import type { Answer, Call, Value } from "../../runners/insight.ts";
import type { Language } from "../../syntax/parse.ts";

/** `exact`: as source text. `canonical`: with nothing that equal values may differ in, such as rounding noise. */
type Style = "exact" | "canonical";

export function renderValue(value: Value, language: Language, style: Style = "exact"): string {
  const isPython = language === "python";
  switch (value.kind) {
    case "integer":
      return String(value.value);
    case "float":
      if (style === "canonical") return String(Number(value.value.toPrecision(12)));
      return isPython && Number.isSafeInteger(value.value) ? `${value.value}.0` : String(value.value);
    case "string":
      return JSON.stringify(value.value);
    case "bytes":
      return `b"${value.value.replace(/[^ !#-[\]-~]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, "0")}`)}"`;
    case "boolean":
      return isPython ? (value.value ? "True" : "False") : String(value.value);
  }
  const parts = value.parts.map((part) => renderValue(part, language, style));
  const unordered = (texts: string[]): string => (style === "canonical" ? texts.toSorted() : texts).join(", ");
  const labelled = (labels: readonly string[], joint: string): string[] =>
    labels.map((label, index) => `${label}${joint}${parts[index]}`);
  switch (value.kind) {
    case "list":
      return `[${parts.join(", ")}]`;
    case "tuple":
      return `(${parts.join(", ")}${parts.length === 1 ? "," : ""})`;
    case "set":
      return isPython ? (parts.length > 0 ? `{${unordered(parts)}}` : "set()") : `new Set([${unordered(parts)}])`;
    case "mapping": {
      const keys = value.labels.map((key) => (isPython || /^[\w$]+$/.test(key) ? key : JSON.stringify(key)));
      return `{${unordered(labelled(keys, ": "))}}`;
    }
    case "built":
      return isPython
        ? `${value.text}(${labelled(value.labels, "=").join(", ")})`
        : `new ${value.text}(${parts.join(", ")})`;
    case "opaque":
      return parts.length > 0 ? `<${value.text} ${labelled(value.labels, "=").join(" ")}>` : value.text;
  }
}

export function renderCall({ name, form, args, keywords }: Call, language: Language): string {
  const texts = args.map((arg, index) => (keywords[index] ? `${keywords[index]}=` : "") + renderValue(arg, language));
  if (form === "property") return `${texts[0]}.${name}`;
  if (form === "method") return `${texts[0]}.${name}(${texts.slice(1).join(", ")})`;
  return `${form === "constructor" && language === "javascript" ? "new " : ""}${name}(${texts.join(", ")})`;
}

/** `changed`: the places of the arguments to show as the call left them. */
export function renderAnswer(answer: Answer, call: Call, changed: readonly number[], language: Language): string {
  if (answer.ending === "endless") return "does not finish";
  if (answer.ending === "raised") return `${language === "python" ? "raises" : "throws"} ${answer.error}`;
  const hasObject = call.form === "method" || call.form === "property";
  const effects = answer.args.flatMap((arg, index) => {
    const which = hasObject && index === 0 ? "the object" : `argument ${hasObject ? index : index + 1}`;
    return changed.includes(index) ? `, leaving ${which} as ${renderValue(arg, language)}` : [];
  });
  return renderValue(answer.value, language) + effects.join("");
}
