import { mavenInstaller } from "../../runners/maven/installer.ts";
import type { Installer } from "./installer.ts";

export const installers: readonly Installer[] = [mavenInstaller];
