import { getGlobalDispatcher, fetch as undiciFetch } from "undici";

/** Node's own `fetch` gives up after 300 s without headers, and a model may well think for longer. */
export const patientFetch = ((url, init) => {
  const dispatcher = getGlobalDispatcher().compose(
    (dispatch) => (request, handler) => dispatch({ ...request, headersTimeout: 0, bodyTimeout: 0 }, handler),
  );
  return undiciFetch(url, { ...init, dispatcher });
}) satisfies typeof undiciFetch as unknown as typeof fetch;

/** The SDKs do not retry, since each request has to be in the audit log and to count against the budget. */
export function clientSettings(timeoutSeconds: number) {
  return { maxRetries: 0, timeout: Math.ceil(timeoutSeconds * 1000), logLevel: "off", fetch: patientFetch } as const;
}
