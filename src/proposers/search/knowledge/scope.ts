import { rememberedWeakly, unique } from "../../../support/collections.ts";
import { assignedBy, importsIn, isMember, isName } from "../../../syntax/names.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { binaryParts } from "../../../syntax/precedence.ts";
import { isLoop, isStatement, isTested, isValue, memberNameOf } from "../../../syntax/roles.ts";
import { ancestors, descendants, fieldOf, isCall, isFunction } from "../../../syntax/walk.ts";
import type { SourceFile } from "../source-file.ts";
import { type Trait, traitByMaking, traitByUse } from "./traits.ts";

/** Code that could be used at a line. The weight is about 1 for what is closest to hand. */
export interface Ingredient {
  readonly node: Syntax;
  readonly text: string;
  readonly weight: number;
}

/** What the code around one line offers to an edit. Each list has the likeliest first. */
export class Scope {
  /** Local variables and parameters, then the fields of `self` or `this`. */
  readonly variables: readonly Ingredient[];
  /** What the module defines and imports. */
  readonly globals: readonly Ingredient[];
  /** Short expressions, conditions and statements from nearby whose names mean something here. */
  readonly phrases: readonly Ingredient[];
  readonly conditions: readonly Ingredient[];
  readonly statements: readonly Ingredient[];
  readonly #uses: ReadonlyMap<string, readonly Syntax[]>;
  readonly #traits = new Map<string, readonly Trait[]>();

  constructor(file: SourceFile, anchor: Syntax) {
    const around = [anchor, ...ancestors(anchor)];
    const functions = around.filter(isFunction);
    const [home] = functions.slice(-1);
    const isAtHome = ({ start }: Syntax): boolean => home !== undefined && start >= home.start && start < home.end;
    const near = nodesNear(file, anchor.line);
    const offer = (node: Syntax, factor = 1): Ingredient => ({
      node,
      text: node.text,
      weight: (factor * (isAtHome(node) ? 1 : 0.3)) / (1 + Math.abs(node.line - anchor.line) / 12),
    });
    const places = near.filter((node) => isMember(node) || (isName(node) && (!home || isAtHome(node))));
    this.#uses = Map.groupBy(places, ({ text }) => text);

    // In a loop, what is assigned further down is there on the next turn.
    const reach = around.findLast(isLoop)?.endLine ?? anchor.line;
    const locals = functions.flatMap(boundIn).filter((node) => node.line <= reach && isVisible(node, around));
    const localNames = new Set(locals.map(({ text }) => text));
    const fields = places.filter((node) => memberNameOf(node) && /^(self|this)\.\w+$/.test(node.text) && isValue(node));
    const mentions = [...locals, ...places.filter(({ text }) => localNames.has(text))];
    // A name that is set and never read is the mark of a forgotten use.
    const neglect = ({ text }: Syntax): number => (this.#uses.get(text)?.length === 1 ? 3 : 1);
    this.variables = best([
      ...mentions.filter(({ text }) => !/^(self|cls|_)$/.test(text)).map((node) => offer(node, neglect(node))),
      ...(home ? fields.map((node) => offer(node, 0.6)) : []),
    ]);
    this.globals = best(boundIn(file.root).map((node) => offer(node)));

    const foreign = new Set(
      near
        .filter(isFunction)
        .flatMap(boundIn)
        .map(({ text }) => text),
    );
    const fits = (node: Syntax): boolean =>
      node.line === node.endLine &&
      node.text.length <= 100 &&
      !/\b(await|yield)\b/.test(node.text) &&
      descendants(node).every(
        (part) => !isName(part) || part.field === "name" || localNames.has(part.text) || !foreign.has(part.text),
      );
    const borrow = (wanted: (node: Syntax) => boolean): Ingredient[] =>
      best(near.filter((node) => wanted(node) && fits(node)).map((node) => offer(node)));
    const isCompound = (node: Syntax): boolean => isMember(node) || isCall(node) || binaryParts(node) !== undefined;
    this.phrases = borrow((node) => isCompound(node) && node.text.length <= 50 && isValue(node) && !isTested(node));
    this.conditions = borrow(
      (node) => isValue(node) && isTested(node) && !/^(true|false|integer|number)$/.test(node.type),
    );
    this.statements = borrow((node) => isStatement(node) && /^(expression|return|raise|throw)_/.test(node.type));
  }

  traitsOf(node: Syntax): readonly Trait[] {
    const known = this.#traits.get(node.text);
    if (known) return known;
    const uses = this.#uses.get(node.text) ?? [node];
    const traits = unique([traitByMaking(node), ...uses.map(traitByUse)]).filter((trait) => trait !== undefined);
    this.#traits.set(node.text, traits);
    return traits;
  }

  /** From 1, where the value is seen to have one of these traits, to nearly 0, where it is seen to have others. */
  chanceOf(node: Syntax, ...wanted: readonly Trait[]): number {
    const traits = this.traitsOf(node);
    if (traits.length === 0 || wanted.length === 0) return 0.35;
    return traits.some((trait) => wanted.includes(trait)) ? 1 : 0.04;
  }

  /** How well one value could stand in for another. */
  likeness(a: Syntax, b: Syntax): number {
    return this.chanceOf(b, ...this.traitsOf(a));
  }
}

function nodesNear({ nodesByLine }: SourceFile, line: number): Syntax[] {
  const nodes: Syntax[] = [];
  for (let at = line - 90; at <= line + 60; at += 1) nodes.push(...(nodesByLine.get(at)?.slice(0, 80) ?? []));
  return nodes;
}

function best(ingredients: readonly Ingredient[]): Ingredient[] {
  const sorted = ingredients.toSorted((a, b) => b.weight - a.weight);
  return [...Map.groupBy(sorted, ({ text }) => text).values()].flatMap((same) => same.slice(0, 1));
}

/** `let`, `const` and a comprehension's variable end with the construct that holds them. */
function isVisible(name: Syntax, around: readonly Syntax[]): boolean {
  const holder = ancestors(name).find(({ type }) => /^(statement_block|for_in_statement|for_in_clause)$/.test(type));
  if (holder?.type === "for_in_clause") return holder.line === around[0]?.line;
  return !holder || around.includes(holder) || name.parent?.parent?.type === "variable_declaration";
}

/** The names that a function or a module binds. */
const boundIn = rememberedWeakly((owner: Syntax): Syntax[] => {
  const body = fieldOf(owner, "body") ?? owner;
  const head = fieldOf(owner, "parameters") ?? fieldOf(owner, "parameter");
  const isDetail = ({ field, type, parent }: Syntax): boolean =>
    field === "type" ||
    type === "type" ||
    (parent?.type !== "pair_pattern" && (field === "value" || field === "right"));
  const parameters = head ? descendants(head, (node) => !isDetail(node)).filter((node) => !isDetail(node)) : [];
  const inside = descendants(body, (node) => !isFunction(node));
  const iterated = inside.filter(({ field, parent }) => field === "left" && parent?.type === "for_in_clause");
  const caught = inside.filter(({ field, parent }) => field === "parameter" && parent?.type === "catch_clause");
  const imported = owner.parent ? [] : importsIn(owner).filter(({ name }) => /^\w+$/.test(name));
  return [
    ...[...parameters, ...assignedBy(body), ...caught, ...iterated.flatMap((node) => descendants(node))].filter(isName),
    ...imported.map(({ node, name }) => ({ ...node, type: "identifier", text: name, children: [] })),
  ];
});
