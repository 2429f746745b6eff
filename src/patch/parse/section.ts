import type { FileMode } from "../change.ts";
import type { Delta } from "../git/delta.ts";

/** What a patch says about one file. */
export interface Section {
  readonly kind: "create" | "delete" | "modify" | "rename" | "copy";
  /** As written, with any `a/` or `b/`. `undefined` stands for `/dev/null`; at most one of the two is. */
  readonly oldName: string | undefined;
  readonly newName: string | undefined;
  readonly oldMode?: FileMode;
  readonly newMode?: FileMode;
  /** Git's ids of the content before and after, perhaps shortened. */
  readonly oldId?: string;
  readonly newId?: string;
  readonly body: readonly TextHunk[] | BinaryBody;
}

/** Lines are byte strings with their endings. */
export interface TextHunk {
  /** The `@@ … @@` part, for messages. */
  readonly header: string;
  /** Where the header says that `before` begins, from 0. */
  readonly statedIndex: number;
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly hasContext: boolean;
  readonly endsInContext: boolean;
  /** The header's counts were wrong, so its line number deserves less trust too. */
  readonly recounted: boolean;
}

export interface BinaryBody {
  readonly data: Buffer | Delta;
}
