import type { VNode } from "preact";
import { count } from "../../src/support/text.ts";
import { jsonOf, request } from "../api/request.ts";
import type { LinkedRun } from "../api/types.ts";
import { Icon } from "../parts/icon.tsx";
import { Fold } from "../parts/section.tsx";
import { RunView } from "../run/run-view.tsx";
import { timeOf } from "./job-words.tsx";

interface Opened extends LinkedRun {
  readonly url: string;
}

export async function readLink(url: string): Promise<Opened> {
  return { ...(await jsonOf<LinkedRun>(await request(`${url}view.json`, {}))), url };
}

/** A run with its downloads, all under one signed link. */
export function LinkedRunView({ run, files, url, expires_at, offersLink }: Opened & { offersLink?: boolean }): VNode {
  const addressOf = (name: string): string => `${url}files/${name.split("/").map(encodeURIComponent).join("/")}`;
  const fixes = files.filter(({ name }) =>
    run.operation === "snippet" ? /^fixed\./.test(name) : name === "repair.patch",
  );
  const actions = (
    <p class="actions">
      {fixes.map(({ name }) => (
        <a class="button primary" href={addressOf(name)} download={name}>
          <Icon name="download" /> {name}
        </a>
      ))}
      {files.some(({ name }) => name === "receipt.json") && (
        <a class="button" href={`${url}bundle.tar.gz`} download>
          <Icon name="download" /> Evidence bundle
        </a>
      )}
      <span class="muted">
        {offersLink ? <a href={url}>Read-only link</a> : "This link is"} valid until {timeOf(expires_at)}
      </span>
    </p>
  );
  const list = files.length > 0 && (
    <Fold title="Original files" aside={count(files.length, "file")}>
      <ul class="files">
        {files.map(({ name, bytes, sha256 }) => (
          <li>
            <a href={addressOf(name)} download>
              {name}
            </a>{" "}
            <span class="muted">{count(bytes, "byte")}</span>
            <code class="muted">SHA-256 {sha256}</code>
          </li>
        ))}
      </ul>
    </Fold>
  );
  return <RunView run={run} actions={actions} files={list} />;
}
