/** A way in which a patch does more to the tests than add to them. */
export interface Alteration {
  readonly line?: number;
  /** Completes "The patch ...". */
  readonly what: string;
}
