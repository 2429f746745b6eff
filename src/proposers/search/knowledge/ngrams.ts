const token = /[\p{L}\w$]+|[<>=!]=+|[-+*/|&]=|&&|\|\||\*\*|\/\/|\?[?.]|=>|\n|\S/gu;
const commentary = /"""[\s\S]*?"""|\/\*[\s\S]*?\*\/|(^|\s)(#|\/\/ ).*/g;

export function tokensOf(code: string): string[] {
  return code.match(token) ?? [];
}

/** The tokens seen after one context, each with the longer context that it begins. */
interface Context {
  count: number;
  next?: Map<string, Context>;
}

/** A trigram model of code, with Witten-Bell smoothing. */
export class Ngrams {
  readonly #root: Context = { count: 0 };

  constructor(sources: readonly string[]) {
    for (const source of sources) {
      const tokens = tokensOf(source.replace(commentary, "").replace(/\n\s*\n/g, "\n"));
      this.#root.count += tokens.length;
      for (let at = 0; at < tokens.length; at += 1) {
        let context = this.#root;
        for (const next of tokens.slice(at, at + 3)) {
          context.next ??= new Map();
          const longer = context.next.getOrInsertComputed(next, () => ({ count: 0 }));
          longer.count += 1;
          context = longer;
        }
      }
    }
  }

  /** The chance of the token at this index, given the two before it. */
  chanceOf(tokens: readonly string[], at: number): number {
    const [first = "", second = "", next = ""] = [tokens[at - 2], tokens[at - 1], tokens[at]];
    const root = this.#root;
    const alone = blend(root, next, 1e-4);
    return blend(root.next?.get(first)?.next?.get(second), next, blend(root.next?.get(second), next, alone));
  }
}

function blend(context: Context | undefined, next: string, fallback: number): number {
  if (!context?.next) return fallback;
  const variety = context.next.size;
  return ((context.next.get(next)?.count ?? 0) + variety * fallback) / (context.count + variety);
}
