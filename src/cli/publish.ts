import { createInterface } from "node:readline/promises";
import type { RunResult } from "../evidence/result.ts";
import { publishOptions } from "../github/publish/options.ts";
import { openPublisher, type Posted, type Publisher } from "../github/publish/publisher.ts";
import { parseOptions } from "../operations/operation.ts";
import { repair } from "../operations/repair.ts";
import { SetupError } from "../support/errors.ts";
import { oneLine } from "../support/text.ts";
import { attended } from "./action.ts";
import { print, printFailure, printJson, tell } from "./output.ts";
import { exitCodeOf, report } from "./summary.ts";

type Flags = Record<string, unknown>;

/** `repair` with `--pr` or `--comment`. */
export async function repairAndPublish(flags: Flags, publishing: Flags, json: unknown): Promise<number> {
  const [wish, options] = [parseOptions(publishOptions, publishing), parseOptions(repair.input, flags)];
  if (!wish.yes && !(process.stdin.isTTY && process.stderr.isTTY))
    throw new SetupError(
      "usage_error",
      "Nothing is posted unconfirmed, and there is no terminal to ask at. Pass --yes.",
    );
  let publisher: Publisher | undefined;
  try {
    const { result, signal } = await attended(json, async (context) => {
      publisher = await openPublisher(wish, options, context);
      return { result: await repair(flags, context), signal: context.signal };
    });
    if (!json) report(result, false, true);
    const github = await publish(publisher, result, wish.yes, signal);
    const lines = Object.entries({ "Pull request": github.pull_request, Comment: github.comment })
      .filter(([, url]) => url)
      .map(([what, url]) => oneLine(`${what}: ${url}`));
    if (json) printJson({ ...result, github });
    else if (lines.length > 0 || !github.error) print(lines.join("\n") || "Nothing was posted to GitHub.");
    if (github.error) printFailure(github.error.code, github.error.message, false);
    return github.error ? 2 : exitCodeOf(result, result.verdict === "verified");
  } finally {
    publisher?.close();
  }
}

/** The fix stands whatever GitHub says, so a failure here is told beside the result and not in its place. */
async function publish(
  publisher: Publisher | undefined,
  result: RunResult,
  isConfirmed: boolean,
  signal: AbortSignal,
): Promise<Posted & { error?: { code: string; message: string } }> {
  const posted: Posted = {};
  try {
    const offer = await publisher?.offer(result);
    if (offer && (isConfirmed || (await agrees(offer.body, offer.question, signal)))) await offer.post(posted);
    return posted;
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return { ...posted, error: { code: error.code, message: error.message } };
  }
}

async function agrees(body: string, question: string, signal: AbortSignal): Promise<boolean> {
  tell(`\n${body}\n${oneLine(question)}`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  try {
    const answer = terminal.question("[y/N] ", { signal }).catch(() => "");
    return /^y(es)?$/i.test((await Promise.race([answer, closed])).trim());
  } finally {
    terminal.close();
  }
}
