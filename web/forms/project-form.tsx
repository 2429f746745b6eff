import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Client } from "../api/client.ts";
import type { ServerInfo } from "../api/types.ts";
import { Fold } from "../parts/section.tsx";
import { Field } from "./field.tsx";
import { ifGiven, JobForm } from "./job-form.tsx";
import { Attached, asBase64, asText, Upload, type Uploaded } from "./upload.tsx";

interface Props {
  readonly client: Client;
  readonly kind: "repair" | "verify";
  readonly server: ServerInfo;
}

export function ProjectForm({ client, kind, server }: Props): VNode {
  const { allowed_repositories: allowed, takes_uploads: takesUploads } = server;
  const [url, setUrl] = useState("");
  const [archive, setArchive] = useState<Uploaded>();
  const [patch, setPatch] = useState("");
  const [issue, setIssue] = useState("");
  const [mustPass, setMustPass] = useState("");
  const tests = mustPass.split("\n").flatMap((line) => ifGiven(line.trim()) ?? []);
  const input = {
    ...(archive ? { archive: archive.content } : { repo_url: url.trim() }),
    // A pasted diff often lacks its last line ending.
    ...(kind === "verify" && { patch: patch.endsWith("\n") ? patch : `${patch}\n` }),
    issue: ifGiven(issue),
    must_pass: tests.length > 0 ? tests : undefined,
  };
  const hint =
    allowed.length > 0
      ? `A git URL, or URL@REF. This server allows ${allowed.join(", ")}`
      : "This server allows no repository by URL, so upload the project.";
  if (allowed.length === 0 && !takesUploads) {
    return (
      <p class="card form">
        <span>
          This server runs no project yet. Its operator can start it with <code>--allow-repo</code> or{" "}
          <code>--allow-uploads</code>.
        </span>
      </p>
    );
  }
  return (
    <JobForm client={client} kind={kind} input={input} action={kind === "verify" ? "Judge the patch" : "Find a fix"}>
      {archive ? (
        <Attached name={archive.name} onRemove={() => setArchive(undefined)} />
      ) : (
        <Field label="Repository" hint={hint} required value={url} onValue={setUrl}>
          {takesUploads && <Upload label="Upload a .tar.gz" accept=".gz,.tgz" read={asBase64} onFile={setArchive} />}
        </Field>
      )}
      {kind === "verify" && (
        <Field
          label="Patch"
          hint="A unified diff, as git diff makes."
          rows={10}
          required
          value={patch}
          onValue={setPatch}
        >
          <Upload label="Upload a diff" read={asText} onFile={({ content }) => setPatch(content)} />
        </Field>
      )}
      <Field
        label="Issue"
        hint="What is wrong, in words. Optional."
        isProse
        rows={3}
        value={issue}
        onValue={setIssue}
      />
      <Fold title="Name the tests that must pass">
        <Field
          label="Tests, classes or files"
          hint="One on each line. By default, all that fail."
          rows={3}
          value={mustPass}
          onValue={setMustPass}
        />
      </Fold>
    </JobForm>
  );
}
