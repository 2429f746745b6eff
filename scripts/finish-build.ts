import { chmodSync, cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { grammarFolder, grammarNames } from "../src/syntax/parse.ts";
import { buildSnippetImage } from "./build-snippet-image.ts";
import { buildWeb } from "./build-web.ts";

// What `tsc` leaves undone.
for (const shim of readdirSync("src/runners").map((runner) => `runners/${runner}/shim`)) {
  const filter = (path: string): boolean => !/__pycache__|\.[cm]?ts$/.test(path);
  if (existsSync(`src/${shim}`)) cpSync(`src/${shim}`, `dist/${shim}`, { recursive: true, filter });
}

// The package that has them is four times their size.
const grammars = "node_modules/@vscode/tree-sitter-wasm";
for (const name of grammarNames) cpSync(`${grammars}/wasm/tree-sitter-${name}.wasm`, `${grammarFolder}/${name}.wasm`);
cpSync(`${grammars}/LICENSE`, `${grammarFolder}/LICENSE`);

buildSnippetImage();
await buildWeb();

// Node takes longer to find two hundred small modules than to run them, so the CLI's are joined into a few.
rmSync("dist/cli", { recursive: true });
await build({
  entryPoints: ["src/cli/main.ts"],
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node26",
});
chmodSync("dist/cli/main.js", 0o755);
