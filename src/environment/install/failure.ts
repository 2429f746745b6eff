import type { Execution } from "../../sandbox/sandbox.ts";
import { SetupError } from "../../support/errors.ts";
import { lastLines, listSome } from "../../support/text.ts";

export class InstallError extends SetupError {
  /** Whether the project asks for what cannot be had, so that a change to its manifests could help. */
  readonly isUnresolvable: boolean;

  constructor(message: string, isUnresolvable = false) {
    super("install_failed", message);
    this.isUnresolvable = isUnresolvable;
  }
}

const ofAccess =
  /\b(E?40[13]|Unauthorized|Forbidden|ENEEDAUTH)\b(?![.-]\d)|lack of valid authentication|Invalid authentication/;
const ofNetwork =
  /ENOTFOUND|EAI_AGAIN|ECONN\w+|ETIMEDOUT|ENETUNREACH|dns error|error sending request|Connection (refused|reset)|timed out|invalid peer certificate|\bCERT_|SELF_SIGNED|no such host|Could not resolve host|Unknown host|dial tcp|Service Unavailable|Bad Gateway/i;

export function notFromRegistry(names: readonly string[]): InstallError {
  return new InstallError(
    `The project takes ${listSome(names)} from git, a URL, a script or a folder outside it, and only a registry's packages are installed. Install its dependencies yourself, and run on that folder without --install.`,
    true,
  );
}

export function succeeded({ ending, exitCode }: Execution): boolean {
  return ending === "exited" && exitCode === 0;
}

/** `doing` completes "Could not …". */
export function failureOf(execution: Execution, doing: string): InstallError {
  const { ending } = execution;
  const log = execution.log.replace(/^\s*(npm warn|WARN|warning) .*\n|.*A complete log of this run.*/gm, "");
  const fail = (advice: string, isUnresolvable = false): InstallError =>
    new InstallError(`Could not ${doing}. ${advice}\n${lastLines(log, 12)}`.trim(), isUnresolvable);
  if (ending !== "exited")
    return fail(`It was stopped (${ending}). Install the dependencies yourself, and run on that folder.`);
  if (ofAccess.test(log)) return fail("The registry refused access. Put its credentials in your own settings.");
  if (ofNetwork.test(log))
    return fail("The registry was not reached. Check your network, proxy and registry settings.");
  if (/ENOSPC|No space left/.test(log)) return fail("The disk is full. Free some space, or set XDG_CACHE_HOME.");
  return fail(
    "Correct what the project asks for, or install it yourself and run on that folder without --install.",
    true,
  );
}

/** Gives the log of a step that has to succeed. */
export function demand(execution: Execution, doing: string): string {
  if (!succeeded(execution)) throw failureOf(execution, doing);
  return execution.log;
}

/** For `catch`: gives an `InstallError` back, and throws anything else again. */
export function asFailure(error: unknown): InstallError {
  if (error instanceof InstallError) return error;
  throw error;
}
