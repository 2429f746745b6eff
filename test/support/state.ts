import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { shareSeeds } from "./seeds.ts";

// Runs before each test file, so that no test touches the user's own runs, key or settings.
const state = mkdtempSync(join(tmpdir(), "pw-state-"));
process.env.XDG_STATE_HOME = state;
shareSeeds(state);
for (const name of ["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PATCHWARDEN_NODE", "FORCE_COLOR", "NO_COLOR"])
  delete process.env[name];
const ofProviders = /^(ANTHROPIC|OPENAI|CLAUDE|CODEX|GEMINI|GOOGLE|AIDER|OPENROUTER|DEEPSEEK)_|^PATCHWARDEN_PROVIDER$/;
for (const name of Object.keys(process.env)) if (ofProviders.test(name)) delete process.env[name];

afterAll(() => rmSync(state, { recursive: true, force: true }));

// The engine that `npm test` sets up, and never the developer's own Docker, unless that is asked for.
process.env.PATCHWARDEN_CONTAINER ??= "podman:runc";
