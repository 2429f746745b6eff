import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { unique } from "../../support/collections.ts";
import { ifPresent } from "../../support/errors.ts";
import { goModulesOf, goSettings, goToolchain, goWorkFor } from "../go.ts";
import { fromJson, linesOf } from "../manifests/data.ts";
import { demand, succeeded } from "./failure.ts";
import type { Installer, RegistrySettings } from "./installer.ts";
import { variablesNamed } from "./settings.ts";
import { textsOf, writeTexts } from "./site.ts";
import { layerOfTexts } from "./texts.ts";

/** `go mod download` sees only the manifests, and runs nothing that it fetches but an official toolchain. */
export const goInstaller: Installer = {
  ecosystem: "go",
  async install(files, depot) {
    const modules = goModulesOf(files).filter(({ folder }) => !files.has(join(folder, "vendor/modules.txt")));
    const go = modules.length > 0 ? goToolchain(files) : undefined;
    if (!go) return undefined;
    const texts = textsOf(
      files,
      [...files.paths].filter((path) => /(^|\/)go\.(mod|sum|work(\.sum)?)$/.test(path)),
    );
    const entry = await depot.obtain("go-modules", [go.description, texts], async (site) => {
      writeTexts(site.work, texts);
      const found = { packages: [] as string[], notes: [] as string[], lockfiles: {} as Record<string, string> };
      for (const { folder } of modules) {
        const cwd = join(site.work, folder);
        const step = {
          command: [
            "sh",
            "-c",
            '"$0" mod download -json >downloaded.json || { grep \'"Error"\' downloaded.json; exit 1; }',
            go.executable,
          ],
          toolchains: [{ ...go, variables: {} }],
          env: { GOMODCACHE: site.folder, GOFLAGS: "-modcacherw", GOWORK: goWorkFor(files, folder) },
          cwd,
        };
        const execution = await site.download(step, usersSettings());
        // A module of examples or tools should not keep the rest from being tested.
        if (!succeeded(execution) && folder !== "." && modules.length > 1) {
          found.notes.push(`The modules that ${folder} needs could not be downloaded.`);
          continue;
        }
        demand(execution, "download the Go modules");
        const textOf = (name: string): string => ifPresent(() => readFileSync(join(cwd, name), "utf8")) ?? "";
        const downloaded = textOf("downloaded.json")
          .split(/^(?=\{)/m)
          .map(fromJson)
          .filter(({ Sum }) => Sum);
        found.packages.push(...downloaded.map(({ Path, Version }) => `${Path}@${Version}`));
        const sums = downloaded
          .filter(({ Path, Version }) => texts[join(folder, "go.mod")]?.includes(`${Path} ${Version}`))
          .flatMap(({ Path, Version, Sum, GoModSum }) => [
            `${Path} ${Version} ${Sum}`,
            `${Path} ${Version}/go.mod ${GoModSum}`,
          ]);
        const old = linesOf(texts[join(folder, "go.sum")] ?? "").filter(Boolean);
        const all = unique([...old, ...linesOf(textOf("go.sum")), ...sums].filter(Boolean));
        if (all.length > new Set(old).size) found.lockfiles[join(folder, "go.sum")] = `${all.sort().join("\n")}\n`;
      }
      return found;
    });
    const { packages, notes, lockfiles } = entry.facts;
    const toolchain = { ...(goToolchain(files, entry.folder) ?? go), generated: layerOfTexts(lockfiles) };
    return {
      ecosystem: "go",
      toolchain,
      tool: toolchain.description,
      entries: [entry],
      inputs: Object.keys(texts),
      packages: unique(packages),
      notes,
      lockfiles,
    };
  },
};

function usersSettings(): RegistrySettings {
  const files = {
    GOENV: goSettings("GOENV")?.GOENV ?? "",
    NETRC: process.env.NETRC || join(homedir(), ".netrc"),
    GIT_CONFIG_GLOBAL: process.env.GIT_CONFIG_GLOBAL || join(homedir(), ".gitconfig"),
  };
  const variables = variablesNamed(/^(GO((NO)?(PROXY|SUMDB)|PRIVATE|INSECURE|VCS|AUTH|TOOLCHAIN)|GIT_SSL_CAINFO)$/);
  return { variables: { ...variables, ...files }, files: Object.values(files) };
}
