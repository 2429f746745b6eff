import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Client } from "../api/client.ts";
import type { ServerInfo } from "../api/types.ts";
import { useTitle } from "../app/hooks.ts";
import { DemoForm } from "./demo-form.tsx";
import { ProjectForm } from "./project-form.tsx";
import { SnippetForm } from "./snippet-form.tsx";

const kinds = {
  snippet: ["Snippet", "Explains why a Python script or notebook fails, and finds or judges a fix."],
  repair: ["Repair", "Runs a project's tests, and tries patches until one really fixes those that fail."],
  verify: ["Verify", "Judges whether your patch really fixes a project's failing tests."],
  demo: ["Demo", "Runs a bundled example, with no key and no network."],
} as const;

type Kind = keyof typeof kinds;

export function NewJob({ client, server }: { client: Client; server: ServerInfo }): VNode {
  const [kind, setKind] = useState<Kind>("snippet");
  useTitle("New job · patchwarden");
  // Hidden and not dropped, so that a look at another form loses nothing that was typed.
  return (
    <div class="new-job">
      <h1>New job</h1>
      <fieldset class="kinds">
        <legend class="unseen">Kind of job</legend>
        {(Object.keys(kinds) as Kind[]).map((name) => (
          <label class={name === kind ? "chosen" : undefined}>
            <input class="unseen" type="radio" name="kind" checked={name === kind} onChange={() => setKind(name)} />
            {kinds[name][0]}
          </label>
        ))}
      </fieldset>
      <p class="muted">{kinds[kind][1]}</p>
      <div hidden={kind !== "snippet"}>
        <SnippetForm client={client} />
      </div>
      <div hidden={kind !== "repair" && kind !== "verify"}>
        <ProjectForm client={client} kind={kind === "verify" ? kind : "repair"} server={server} />
      </div>
      {kind === "demo" && <DemoForm client={client} />}
    </div>
  );
}
