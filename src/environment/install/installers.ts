import type { Installer } from "./installer.ts";

export const installers: readonly Installer[] = [];
