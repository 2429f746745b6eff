import { Lru } from "./lru.ts";
import { parseQuery, segments } from "./path.ts";

type Params = Record<string, string>;
export type Match = { name: string; params: Params; query: Params };

function bind(pattern: string[], parts: string[]): Params | null {
  const params: Params = {};
  for (const [i, piece] of pattern.entries()) {
    if (piece === "*") return { ...params, rest: parts.slice(i).join("/") };
    if (i >= parts.length) return null;
    if (piece.startsWith(":")) params[piece.slice(1)] = parts[i];
    else if (piece !== parts[i]) return null;
  }
  return pattern.length === parts.length ? params : null;
}

export class Router {
  #routes = new Map<string, string[]>();
  #cache = new Lru<string, string[]>(100);

  add(name: string, pattern: string): this {
    this.#routes.set(name, segments(pattern));
    return this;
  }

  match(url: string): Match | null {
    const [path, ...search] = url.split("?");
    const parts = this.#cache.get(path) ?? segments(path);
    this.#cache.set(path, parts);
    for (const [name, pattern] of this.#routes) {
      const params = bind(pattern, parts);
      if (params) return { name, params, query: parseQuery(search.join("?")) };
    }
    return null;
  }

  [Symbol.dispose](): void {
    this.#cache.clear();
  }
}
