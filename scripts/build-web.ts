import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build, type Metafile } from "esbuild";
import { unique } from "../src/support/collections.ts";

/** `dist/web` is what `serve` gives a browser, and `dist/single-file` is what `receipt html` renders with. */
export async function buildWeb(): Promise<void> {
  const shared = { bundle: true, minify: true, metafile: true, format: "esm", target: "es2022" } as const;
  const built = await Promise.all([
    build({
      ...shared,
      entryPoints: [
        { in: "web/main.tsx", out: "app" },
        { in: "web/styles/app.css", out: "app" },
      ],
      outdir: "dist/web",
    }),
    build({
      ...shared,
      entryPoints: [
        { in: "web/single-file.tsx", out: "render" },
        { in: "web/styles/single-file.css", out: "style" },
      ],
      outdir: "dist/single-file",
    }),
  ]);
  cpSync("web/index.html", "dist/web/index.html");
  writeFileSync("dist/web/licenses.txt", licensesOf(built.map(({ metafile }) => metafile)));
}

/** The libraries are bundled, so their notices have to travel with them. */
function licensesOf(metafiles: readonly Metafile[]): string {
  const used = metafiles.flatMap(({ outputs }) => Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs)));
  const folders = unique(used.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [])).sort();
  const noticeOf = (folder: string): string => {
    const name = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (!name) throw new Error(`${folder} is bundled into the web page, and has no licence file.`);
    return `${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`;
  };
  return folders.map(noticeOf).join("\n---\n\n");
}
