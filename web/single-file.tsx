import { renderToString } from "preact-render-to-string";
import type { RenderSingleFile } from "../src/evidence/page/schema.ts";
import { Masthead } from "./parts/masthead.tsx";
import { RunView, titleOf } from "./run/run-view.tsx";

export const render: RenderSingleFile = (run, { style, policy }) => {
  const document = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{titleOf(run)}</title>
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        <Masthead />
        <main class="alone">
          <RunView run={run} />
        </main>
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(document)}\n`;
};
