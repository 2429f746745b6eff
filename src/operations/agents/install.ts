import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shell-quote";
import { ifPresent, messageOf, SetupError } from "../../support/errors.ts";
import { findProgram, isRealFolder, isWithin, packageRoot, realPath } from "../../support/places.ts";
import { firstLine } from "../../support/text.ts";
import { type HookEvent, type HookedAgent, habits, hookEvents } from "./agents.ts";
import { jsonAt, withJson, withTomlTable } from "./settings-text.ts";

const skill = "verified-code-rescue/SKILL.md";
const hookSeconds: Readonly<Record<HookEvent, number>> = { start: 120, stop: 1800 };

export interface Installed {
  readonly files: { path: string; changed: boolean }[];
  readonly notes: string[];
}

type Edit = readonly [path: string, change: (text: string) => string];

/** Adds what is missing and replaces nothing. Every file is read and checked before any is written. */
export function install(repo: string, agent: HookedAgent, withHook: boolean): Installed {
  const folder = realPath(repo);
  if (!isRealFolder(folder)) throw new SetupError("usage_error", `${repo} is not a folder. Name the project's folder.`);
  const { mcpFile, mcpArguments = [], skillsFolder, hooksFile, nextStep } = habits[agent];
  const [command, ...lead] = invocation();
  const server = { command, args: [...lead, "mcp", ...mcpArguments] };
  const [skillFile, ownSkill] = [join(skillsFolder, skill), readFileSync(join(packageRoot, "skills", skill), "utf8")];
  const edits: Edit[] = [
    [mcpFile, (text) => withServer(text, mcpFile, server)],
    [skillFile, (text) => text || ownSkill],
    ...(withHook ? [[hooksFile, (text) => withHooks(text, agent)] satisfies Edit] : []),
  ];
  const drafts = new Map<string, Draft>();
  for (const [path, change] of edits) {
    explained(path, "Nothing was changed; correct it, and run this again.", () => {
      const draft = drafts.get(path) ?? draftOf(folder, path);
      drafts.set(path, { ...draft, text: change(draft.text) });
    });
  }
  for (const [path, draft] of drafts) explained(path, "Check the folder's permissions.", () => save(draft));
  return {
    files: [...drafts].map(([path, { text, before }]) => ({ path: join(folder, path), changed: text !== before })),
    notes: [
      ...(drafts.get(skillFile)?.text === ownSkill
        ? []
        : [`${skillFile} is not this version's. Delete it to get that.`]),
      ...(lead.length > 0
        ? ["patchwarden is not on PATH, so the settings name this installation, on this machine."]
        : []),
      ...(withHook ? [] : ['Add --hook to have the agent sent back when its "done" is rejected.']),
      nextStep,
    ],
  };
}

/** The bare name where the agent will find this very installation by it. `npx` lends a PATH that the agent lacks. */
function invocation(): [string, ...string[]] {
  const main = realPath(join(packageRoot, "dist", "cli", "main.js"));
  const found = findProgram("patchwarden");
  return found && !found.includes("node_modules") && realPath(found) === main
    ? ["patchwarden"]
    : [process.execPath, main];
}

function withServer(text: string, file: string, server: object): string {
  if (file.endsWith(".toml")) return withTomlTable(text, ["mcp_servers", "patchwarden"], server);
  const place = ["mcpServers", "patchwarden"];
  return jsonAt(text, place) === undefined ? withJson(text, place, server) : text;
}

function withHooks(before: string, agent: HookedAgent): string {
  const { hooksPreamble = {}, events, hookEntry } = habits[agent];
  let text = before;
  for (const [key, value] of Object.entries(hooksPreamble))
    if (jsonAt(text, [key]) === undefined) text = withJson(text, [key], value);
  for (const event of hookEvents) {
    const [place, words] = [
      ["hooks", events[event]],
      ["hook", event, "--agent", agent],
    ];
    const present = jsonAt(text, place) ?? [];
    if (!Array.isArray(present)) throw new Error(`${place.join(".")} is not a list`);
    // The user may have added flags to ours, or moved the installation.
    if (!JSON.stringify(present).includes(words.join(" ")))
      text = withJson(text, [...place, -1], hookEntry(quote([...invocation(), ...words]), hookSeconds[event]));
  }
  return text;
}

interface Draft {
  readonly place: string;
  readonly mark: string;
  readonly before: string;
  readonly text: string;
}

function draftOf(folder: string, path: string): Draft {
  const place = realPath(join(folder, path));
  // A cloned repository could point its settings at any file of the user's.
  if (!isWithin(place, folder)) throw new Error("a symlink leads it out of the project");
  const bytes = ifPresent(() => readFileSync(place)) ?? Buffer.alloc(0);
  if (!isUtf8(bytes)) throw new Error("it is not UTF-8");
  const [, mark = "", text = ""] = /^(\ufeff?)(.*)$/s.exec(bytes.toString()) ?? [];
  return { place, mark, before: text, text };
}

/** By a rename, so that a full disk cannot cost the user their settings. These may hold keys, so the mode is kept. */
function save({ place, mark, before, text }: Draft): void {
  if (text === before) return;
  const next = `${place}.${process.pid}.tmp`;
  mkdirSync(dirname(place), { recursive: true });
  writeFileSync(next, mark + text, { flag: "wx", mode: ifPresent(() => statSync(place).mode) });
  renameSync(next, place);
}

function explained(path: string, nextStep: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    throw new SetupError("usage_error", `Cannot add to ${path}: ${firstLine(messageOf(error))}. ${nextStep}`);
  }
}
