import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Client } from "../api/client.ts";
import { useFragment } from "./hooks.ts";
import { SignIn } from "./sign-in.tsx";
import { isWellFormed, keepToken, keptToken, takeTokenFromAddress } from "./token.ts";
import { Workspace } from "./workspace.tsx";

export function App(): VNode {
  const fragment = useFragment();
  const [{ token, wasRefused }, setSession] = useState({ token: keptToken(), wasRefused: false });
  const change = (next: string | null, refused = false): void => {
    keepToken(next);
    setSession({ token: next, wasRefused: refused });
  };
  const signIn = (given: string): void => (isWellFormed(given) ? change(given) : change(null, true));
  useLayoutEffect(() => {
    const given = takeTokenFromAddress();
    if (given !== null) signIn(given);
  });
  // A late refusal of an earlier token must not throw out the present one.
  const client = useMemo(() => token && new Client(token, () => keptToken() === token && change(null, true)), [token]);
  if (!client) return <SignIn wasRefused={wasRefused} onToken={signIn} />;
  const jobId = /^\/jobs\/([\w-]+)$/.exec(fragment)?.[1];
  return <Workspace key={token} client={client} jobId={jobId} onSignOut={() => change(null)} />;
}
