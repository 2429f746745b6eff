import { onTestFinished } from "vitest";
import { Bundle } from "../../src/evidence/bundle.ts";
import { runOptions } from "../../src/operations/options.ts";
import { Session } from "../../src/operations/session.ts";
import type { Referee } from "../../src/referee/referee.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { Target } from "../../src/target/target.ts";
import { folderWith } from "../support/project.ts";

/** A referee that has run the base of a project of these files. */
export function refereeFor(files: Record<string, string>, settings: object = {}): Promise<Referee> {
  return convene({ repo: folderWith(files), ...settings }, new Scratch(), onTestFinished);
}

/** `later` is given the function that ends the referee's processes and removes `scratch`. */
export async function convene(settings, scratch, later): Promise<Referee> {
  const options = runOptions.parse(settings);
  const session = new Session(options, {}, scratch, new Bundle(undefined, undefined));
  later(async () => {
    await session.close();
    scratch.remove();
  });
  return (await session.reproduce(session.pin(new Target(options.repo, scratch)))).referee;
}
