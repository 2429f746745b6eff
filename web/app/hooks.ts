import { useEffect, useState } from "preact/hooks";

export interface Loaded<T> {
  readonly value?: T;
  readonly error?: unknown;
  readonly retry: () => void;
}

/** Loads once. Give the component a `key` to load something else. */
export function useLoaded<T>(load: () => Promise<T>): Loaded<T> {
  const [state, setState] = useState<Omit<Loaded<T>, "retry">>({});
  const retry = (): void => {
    setState({});
    load().then(
      (value) => setState({ value }),
      (error) => setState({ error }),
    );
  };
  useEffect(retry, []);
  return { ...state, retry };
}

/** The address's fragment, without its `#`. */
export function useFragment(): string {
  const [, setSeen] = useState<Event>();
  useEffect(() => {
    addEventListener("hashchange", setSeen);
    return () => removeEventListener("hashchange", setSeen);
  }, []);
  return location.hash.slice(1);
}

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    if (title) document.title = title;
  }, [title]);
}
