import { existsSync } from "node:fs";
import { z } from "zod";
import { chooseSources } from "../../proposers/sources.ts";
import { openSandbox } from "../../sandbox/open.ts";
import { SetupError } from "../../support/errors.ts";
import { holdsHome, isRealFolder, isWithin, realPath } from "../../support/places.ts";
import { Scratch } from "../../support/scratch.ts";
import { checkAllowList } from "../../target/remote/allow-list.ts";
import { findRepository } from "../../target/repository.ts";
import { parseOptions } from "../operation.ts";
import { type RunOptions, runOptions } from "../options.ts";
import { repair } from "../repair.ts";
import { runtimeOptions } from "../snippet/schemas.ts";
import type { RuntimeSettings } from "../snippet.ts";

/** All that the operator of a server has decided. No request can widen it. */
export interface Grant {
  /** Real paths. A relative path in a request starts at the first. */
  readonly roots: readonly string[];
  /** The repositories whose code may be run. */
  readonly allowed: readonly string[];
  /** Whether a caller may send a whole project, which no allow-list covers. */
  readonly takesUploads?: boolean;
  /** Whether callers come over a network. */
  readonly isNetworked: boolean;
  /** For every run. */
  readonly run: Partial<RunOptions>;
  /** The same, with where patches come from and what they may cost. */
  readonly repair: Partial<z.output<typeof repair.input>>;
  readonly snippets: RuntimeSettings;
}

const grantOptions = repair.input.omit({ repo: true, out: true, apply: true }).extend({
  root: z.array(z.string().min(1)).default([]),
  allowRepo: z.array(z.string()).default([]),
  allowUploads: z.boolean().optional(),
  oneAtATime: z.boolean().optional(),
  snippetTimeout: runtimeOptions.shape.timeout,
});

/** Checks the operator's flags once, so that a mistake in them stops the server and not each request. */
export function grantOf(flags: Record<string, unknown>, isNetworked: boolean, { opensFolders = true } = {}): Grant {
  const { root, allowRepo, allowUploads, oneAtATime, snippetTimeout, ...options } = parseOptions(grantOptions, flags);
  // A key that happens to be in the environment must not let callers spend it, or send source away.
  const isUnchosen = chooseSources(options).chosenBy?.startsWith("PATCHWARDEN") === false && !options.model;
  const fallback = isUnchosen ? { provider: "search" } : {};
  chooseSources({ ...options, ...fallback });
  checkAllowList(allowRepo);
  if (isNetworked && options.sandbox === "none")
    throw new SetupError("usage_error", "A network server runs nothing without a sandbox. Drop --sandbox none.");
  // A relative path that is not found from here is looked for in each project.
  const sealed = options.sealed && existsSync(options.sealed) ? realPath(options.sealed) : options.sealed;
  // An option that was not given stays out, so that a request may give it.
  const given = Object.entries({ ...options, sealed }).filter(([name]) => flags[name] !== undefined);
  const scratch = new Scratch();
  try {
    return {
      roots: root.length > 0 || !opensFolders ? root.map(rootAt) : defaultRoots(scratch),
      allowed: allowRepo,
      takesUploads: allowUploads,
      isNetworked,
      run: optionsFor(runOptions, Object.fromEntries(given)),
      repair: { ...Object.fromEntries(given), ...fallback },
      snippets: {
        oneAtATime,
        timeoutSeconds: snippetTimeout,
        requireSandbox: isNetworked,
        skipSandbox: options.sandbox === "none",
      },
    };
  } finally {
    scratch.remove();
  }
}

/** Throws what each job would otherwise end with. */
export async function requireSandbox({ run }: Grant): Promise<void> {
  const scratch = new Scratch();
  await openSandbox(run.sandbox ?? "auto", scratch, { image: run.image }).finally(() => scratch.remove());
}

function rootAt(path: string): string {
  if (isRealFolder(realPath(path))) return realPath(path);
  throw new SetupError("usage_error", `--root ${path} is not a folder. Check the path.`);
}

/** Some clients start their servers in `/` or at home, which nobody means to open. */
function defaultRoots(scratch: Scratch): string[] {
  const here = realPath(".");
  return holdsHome(here) || isWithin(scratch.path, here) ? [] : [findRepository(here, scratch).top];
}

/** What is left for the grant, once a door has taken its own. */
export function flagsBesides({ shape }: z.ZodObject, flags: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => !(name in shape)));
}

/** Those of the operator's options that an operation takes. */
export function optionsFor<Options extends object>({ shape }: z.ZodObject, options: Options): Partial<Options> {
  return Object.fromEntries(Object.entries(options).filter(([name]) => name in shape)) as Partial<Options>;
}

/** Joins what a request asks for to what the operator fixed. Where both speak, the request is refused. */
export function underGrant<Fixed extends object, Asked extends object>(fixed: Fixed, asked: Asked): Fixed & Asked {
  const given = Object.entries(asked).filter(([, value]) => value !== undefined);
  const [clash] = given.find(([name]) => name in fixed) ?? [];
  if (clash === undefined) return { ...fixed, ...(Object.fromEntries(given) as Asked) };
  const name = clash.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  throw new SetupError("not_allowed", `The server's operator has set ${name}. Leave it out.`);
}
