export interface Preset {
  /** All but the model. The program has the preset's name. */
  readonly args: (prompt: string) => string[];
  /** For an agent that cannot look for files itself: the flags that name one to edit, and one to read. */
  readonly fileFlags?: { readonly edit: string; readonly read: string };
  readonly install: string;
  /** The variables that can hold its key for this model. It gets the first that is set, and no other. */
  readonly keys: (model: string) => readonly string[];
  /** The name under which it reads the key, if that is not the user's. */
  readonly keyAs?: string;
  /** Variables that name another server for it. */
  readonly endpoints: readonly string[];
  /** Its settings at a project's top, which could choose the server or run commands, and its leftovers there. */
  readonly ownFiles: RegExp;
}

const aiderKeys: readonly (readonly [model: RegExp, key: string])[] = [
  [/^openrouter\//, "OPENROUTER_API_KEY"],
  [/^(anthropic\/|claude|sonnet|opus|haiku)/, "ANTHROPIC_API_KEY"],
  [/^deepseek/, "DEEPSEEK_API_KEY"],
  [/^(openai\/|gpt|o\d)/, "OPENAI_API_KEY"],
  [/^gemini/, "GEMINI_API_KEY"],
];

const flags = (text: string): string[] => text.split(" ");

export const presets = {
  claude: {
    args: (prompt) => [
      ...flags("--bare --permission-mode acceptEdits --setting-sources user --strict-mcp-config"),
      ...["--no-session-persistence", "--print", prompt],
    ],
    install: "npm install -g @anthropic-ai/claude-code",
    keys: () => ["ANTHROPIC_API_KEY"],
    endpoints: ["ANTHROPIC_BASE_URL"],
    ownFiles: /^(\.claude|\.mcp\.json)(\/|$)/,
  },
  codex: {
    args: (prompt) => [...flags("exec --sandbox workspace-write --skip-git-repo-check --ephemeral"), prompt],
    install: "npm install -g @openai/codex",
    keys: () => ["CODEX_API_KEY", "OPENAI_API_KEY"],
    keyAs: "CODEX_API_KEY",
    endpoints: ["OPENAI_BASE_URL"],
    ownFiles: /^\.codex(\/|$)/,
  },
  gemini: {
    args: (prompt) => [...flags("--approval-mode auto_edit --skip-trust --prompt"), prompt],
    install: "npm install -g @google/gemini-cli",
    keys: () => ["GEMINI_API_KEY"],
    endpoints: ["GOOGLE_GEMINI_BASE_URL"],
    ownFiles: /^(\.gemini|\.env)(\/|$)/,
  },
  aider: {
    args: (prompt) => [
      ...flags("--yes-always --no-git --no-auto-lint --no-suggest-shell-commands --no-detect-urls --no-pretty"),
      ...flags("--no-check-update --no-analytics --no-show-release-notes --no-show-model-warnings"),
      ...["--message", prompt],
    ],
    fileFlags: { edit: "--file", read: "--read" },
    install: "pipx install aider-chat",
    keys: (model) => aiderKeys.filter(([pattern]) => model === "" || pattern.test(model)).map(([, key]) => key),
    endpoints: ["OPENAI_API_BASE"],
    ownFiles: /^(\.aider|\.env$)/,
  },
} satisfies Record<string, Preset>;

export type AgentName = keyof typeof presets;
export const agentNames = Object.keys(presets) as AgentName[];
