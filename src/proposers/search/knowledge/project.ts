import { remembered, unique } from "../../../support/collections.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { calledName, isArgumentList, memberNameOf, parametersOf } from "../../../syntax/roles.ts";
import { ancestors, fieldOf, isFunction } from "../../../syntax/walk.ts";
import type { SourceFile } from "../source-file.ts";
import { Ngrams } from "./ngrams.ts";

/** What the project's own code shows about its names. */
export class Project {
  /** The text of source files, by path. */
  readonly texts: ReadonlyMap<string, string>;
  readonly ngrams: Ngrams;
  readonly ngramsOf = remembered((file: SourceFile): Ngrams => new Ngrams([file.text]));
  /** Every name that is used after a dot, or defined in a class. */
  readonly members: readonly string[];
  readonly #accesses: ReadonlyMap<string, readonly Syntax[]>;
  readonly #definitions: ReadonlyMap<string, readonly Syntax[]>;
  readonly #calls: ReadonlyMap<string, readonly Syntax[]>;

  constructor(files: readonly SourceFile[], texts: ReadonlyMap<string, string>) {
    const nodes = files.flatMap((file) => file.nodes);
    const accesses = nodes.filter((node) => /^(attribute|member_expression)$/.test(node.type));
    this.texts = texts;
    this.ngrams = new Ngrams([...texts.values()]);
    this.#accesses = Map.groupBy(accesses, receiverOf);
    this.#definitions = Map.groupBy(nodes.filter(isFunction), nameToCall);
    this.#calls = Map.groupBy(nodes.filter(isArgumentList), ({ parent }) => calledName(parent));
    this.members = unique([...accesses.flatMap((node) => memberNameOf(node)?.text ?? []), ...this.#definitions.keys()]);
  }

  /** The accesses to members of things of this name. */
  accessesOn(receiver: string): readonly Syntax[] {
    return this.#accesses.get(receiver) ?? [];
  }

  /** The parameters that a caller fills, where the project defines the function. */
  parametersOf(name: string): string[] {
    const [definition] = this.#definitions.get(name) ?? [];
    return definition ? parametersOf(definition).filter((parameter) => !/^(self|cls)$/.test(parameter)) : [];
  }

  argumentListsOf(name: string): readonly Syntax[] {
    return this.#calls.get(name) ?? [];
  }
}

/** `b` for `a.b.c`: things of one name tend to be of one type. */
export function receiverOf(access: Syntax): string {
  const object = fieldOf(access, "object");
  return (memberNameOf(object) ?? object)?.text ?? "";
}

function nameToCall(definition: Syntax): string {
  const name = (fieldOf(definition, "name") ?? fieldOf(definition.parent, "name"))?.text ?? "";
  if (name !== "__init__" && name !== "constructor") return name;
  const owner = ancestors(definition).find(({ type }) => /^class_de/.test(type));
  return fieldOf(owner, "name")?.text ?? name;
}
