/** A plain copy of a tree-sitter node, less comments and punctuation that carries no meaning. */
export interface Syntax {
  readonly type: string;
  /** The role that the grammar gives it in its parent, such as `condition`. */
  readonly field: string | null;
  readonly text: string;
  /** Offsets into the source text. */
  readonly start: number;
  readonly end: number;
  readonly line: number;
  readonly endLine: number;
  readonly parent: Syntax | undefined;
  readonly children: readonly Syntax[];
}

export type Draft = { -readonly [Key in keyof Syntax]: Syntax[Key] };
