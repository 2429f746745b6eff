import { Bundle } from "../../src/evidence/bundle.ts";
import { runOptions } from "../../src/operations/options.ts";
import { type Reproduced, Session } from "../../src/operations/session.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { Target } from "../../src/target/target.ts";
import { copyForSearch, type Prepared } from "./prepare.ts";

export interface Hearing extends Reproduced {
  readonly session: Session;
  readonly scratch: Scratch;
}

/** Reproduces one bug, and lends its referee. */
export async function withReferee<T>(prepared: Prepared, work: (hearing: Hearing) => Promise<T>): Promise<T> {
  const scratch = new Scratch();
  const options = runOptions.parse({ repo: copyForSearch(prepared, scratch.folder()), python: prepared.python });
  const session = new Session(options, {}, scratch, new Bundle(scratch.folder(), undefined));
  try {
    const reproduced = await session.reproduce(session.pin(new Target(options.repo, scratch)), { racing: true });
    return await work({ ...reproduced, session, scratch });
  } finally {
    await session.close();
    scratch.remove();
  }
}
