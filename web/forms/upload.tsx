import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { mebibyte } from "../../src/support/units.ts";
import { Problem } from "../app/notice.tsx";

/** It spares the browser. The server has limits of its own, and names them. */
const largestBytes = 64 * mebibyte;

export interface Uploaded {
  readonly name: string;
  readonly content: string;
}

interface Props {
  readonly label: string;
  readonly accept?: string;
  readonly read: (file: File) => Promise<string>;
  readonly onFile: (file: Uploaded) => void;
}

export function Upload({ label, accept, read, onFile }: Props): VNode {
  const [error, setError] = useState<unknown>();
  const take = async (input: HTMLInputElement): Promise<void> => {
    const [file] = input.files ?? [];
    if (!file) return;
    try {
      if (file.size > largestBytes) throw new Error(`${file.name} is over 64 MiB. Choose a smaller file.`);
      onFile({ name: file.name, content: await read(file) });
      setError(undefined);
    } catch (problem) {
      setError(problem);
    }
    // Otherwise the same file, once edited, could not be chosen again.
    input.value = "";
  };
  return (
    <>
      <label class="button small">
        {label}
        <input class="unseen" type="file" accept={accept} onChange={({ currentTarget }) => take(currentTarget)} />
      </label>
      <Problem error={error} />
    </>
  );
}

/** A file that is held for sending, and is not for editing. */
export function Attached({ name, onRemove }: { name: string; onRemove: () => void }): VNode {
  return (
    <p class="attached">
      <code>{name}</code>
      <button type="button" class="small" onClick={onRemove}>
        Remove
      </button>
    </p>
  );
}

export async function asText(file: File): Promise<string> {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not text in UTF-8. Save it as that, and choose it again.`);
  }
}

export function asBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
