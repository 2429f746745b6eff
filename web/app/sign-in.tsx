import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Field } from "../forms/field.tsx";
import { Masthead } from "../parts/masthead.tsx";
import { useTitle } from "./hooks.ts";
import { Problem } from "./notice.tsx";

export function SignIn({ wasRefused, onToken }: { wasRefused: boolean; onToken: (token: string) => void }): VNode {
  const [token, setToken] = useState("");
  useTitle("Sign in · patchwarden");
  const submit = (event: Event): void => {
    event.preventDefault();
    onToken(token.trim());
  };
  return (
    <>
      <Masthead />
      <main class="alone">
        <form class="card form sign-in" onSubmit={submit}>
          <h1>Sign in</h1>
          <Problem
            error={wasRefused && "The server does not accept that token. Check it, or ask its operator for one."}
          />
          <Field
            label="Access token"
            hint="patchwarden serve says where it is when it starts. It is kept until this tab closes."
            isSecret
            required
            value={token}
            onValue={setToken}
          />
          <button type="submit" class="primary">
            Sign in
          </button>
        </form>
      </main>
    </>
  );
}
