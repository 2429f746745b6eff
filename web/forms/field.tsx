import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

interface Props {
  readonly label: string;
  readonly hint?: ComponentChildren;
  readonly value: string;
  readonly onValue: (value: string) => void;
  /** With `rows` it is a text area. */
  readonly rows?: number;
  readonly isSecret?: boolean;
  readonly required?: boolean;
  readonly isProse?: boolean;
  readonly placeholder?: string;
  /** Shown at the end of the label's line. */
  readonly children?: ComponentChildren;
}

export function Field({ label, hint, onValue, rows, isSecret, isProse = false, children, ...rest }: Props): VNode {
  const id = useId();
  const shared = {
    ...{ ...rest, id, spellcheck: isProse, autocomplete: "off", "aria-describedby": hint ? `${id}-hint` : undefined },
    class: isProse ? undefined : "mono",
    autocapitalize: isProse ? undefined : ("off" as const),
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onValue(currentTarget.value),
  };
  return (
    <div class="field">
      <div class="field-head">
        <label for={id}>{label}</label>
        {children}
      </div>
      {rows ? (
        <textarea {...shared} rows={rows} />
      ) : isSecret ? (
        <input {...shared} type="password" />
      ) : (
        <input {...shared} type="text" />
      )}
      {hint && (
        <p class="muted" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}
