import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Client } from "../api/client.ts";
import { JobForm } from "./job-form.tsx";

const demos = {
  discount: "Three candidates race, and only a sealed test tells them apart",
  bookings: "The search finds a fix with no model",
  retry: "A rushed proposer edits the tests; a careful one does not",
  calculator: "A JavaScript project goes from red to green",
};

export function DemoForm({ client }: { client: Client }): VNode {
  const [chosen, setChosen] = useState("discount");
  return (
    <JobForm client={client} kind="demo" input={{ name: chosen }} action="Run the demo">
      <fieldset class="card rows scenes">
        <legend class="unseen">Demo</legend>
        {Object.entries(demos).map(([name, story]) => (
          <label>
            <input type="radio" name="demo" checked={name === chosen} onChange={() => setChosen(name)} />
            <span>{story}</span>
            <code class="muted">{name}</code>
          </label>
        ))}
      </fieldset>
    </JobForm>
  );
}
