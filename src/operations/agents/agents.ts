export const hookedAgents = ["claude", "codex", "gemini", "cursor"] as const;
export type HookedAgent = (typeof hookedAgents)[number];

export const hookEvents = ["start", "stop"] as const;
export type HookEvent = (typeof hookEvents)[number];

/** How one agent is set up and spoken to. Paths are from the project's folder. */
export interface Habits {
  readonly mcpFile: string;
  /** For an agent that does not start its servers in the project's folder. */
  readonly mcpArguments?: readonly string[];
  readonly skillsFolder: string;
  readonly hooksFile: string;
  /** Settings without which the agent does not read that file. */
  readonly hooksPreamble?: Readonly<Record<string, unknown>>;
  readonly events: Readonly<Record<HookEvent, string>>;
  hookEntry(command: string, seconds: number): object;
  /** Names the project's folder to a hook. */
  readonly projectVariable?: string;
  /** For an agent that wants to be told to go on with the user's prompt. */
  readonly letStart?: object;
  sendBack(reason: string): object;
  /** `undefined` where the agent has no way to show the user a hook's words. */
  tellUser?(message: string): object;
  readonly nextStep: string;
}

const likeClaude = {
  events: { start: "UserPromptSubmit", stop: "Stop" },
  hookEntry: (command, timeout) => ({ hooks: [{ type: "command", command, timeout }] }),
  sendBack: (reason) => ({ decision: "block", reason }),
  tellUser: (systemMessage) => ({ systemMessage }),
} satisfies Partial<Habits>;

export const habits: Readonly<Record<HookedAgent, Habits>> = {
  claude: {
    ...likeClaude,
    mcpFile: ".mcp.json",
    skillsFolder: ".claude/skills",
    hooksFile: ".claude/settings.json",
    projectVariable: "CLAUDE_PROJECT_DIR",
    nextStep: "Start Claude Code in this folder, and approve the patchwarden server when it asks.",
  },
  codex: {
    ...likeClaude,
    mcpFile: ".codex/config.toml",
    skillsFolder: ".agents/skills",
    hooksFile: ".codex/hooks.json",
    nextStep: "Start Codex in this folder, and trust the project: it reads .codex/ only then.",
  },
  gemini: {
    ...likeClaude,
    mcpFile: ".gemini/settings.json",
    skillsFolder: ".gemini/skills",
    hooksFile: ".gemini/settings.json",
    events: { start: "BeforeAgent", stop: "AfterAgent" },
    hookEntry: (command, seconds) => likeClaude.hookEntry(command, seconds * 1000),
    projectVariable: "GEMINI_PROJECT_DIR",
    sendBack: (reason) => ({ decision: "deny", reason }),
    nextStep: "Start Gemini CLI in this folder, and trust the folder when it asks.",
  },
  cursor: {
    mcpFile: ".cursor/mcp.json",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills this in.
    mcpArguments: ["--root", "${workspaceFolder}"],
    skillsFolder: ".cursor/skills",
    hooksFile: ".cursor/hooks.json",
    hooksPreamble: { version: 1 },
    events: { start: "beforeSubmitPrompt", stop: "stop" },
    hookEntry: (command, timeout) => ({ command, timeout }),
    projectVariable: "CURSOR_PROJECT_DIR",
    letStart: { continue: true },
    sendBack: (followup_message) => ({ followup_message }),
    nextStep: "Open this folder in Cursor, and turn the patchwarden server on in its settings.",
  },
};
