const key = "patchwarden-token";

/** A token in the address is taken out of it at once, so that it is neither bookmarked nor passed on. */
export function takeTokenFromAddress(): string | null {
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname);
  return token;
}

/** A header takes nothing else. */
export function isWellFormed(token: string): boolean {
  return /^[!-~]+$/.test(token);
}

export function keptToken(): string | null {
  return sessionStorage.getItem(key);
}

export function keepToken(token: string | null): void {
  if (token === null) sessionStorage.removeItem(key);
  else sessionStorage.setItem(key, token);
}
