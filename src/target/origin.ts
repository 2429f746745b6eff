/** Where a project came from, if it was given as a URL. */
export interface Origin {
  /** With no credentials. */
  readonly url: string;
  /** As it was given; `undefined` is the default branch. */
  readonly ref: string | undefined;
  readonly commit: string;
  /** The commit that `--base` names on the server, or else `commit`. */
  readonly base: string;
}

/** The git setting in which a checkout of a URL has the highest version that the server had a tag for. */
export const releaseSetting = "patchwarden.release";
