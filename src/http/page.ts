import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Handler, Hono } from "hono";
import { once } from "../support/collections.ts";
import { packageRoot } from "../support/places.ts";

function asset(name: string, type: string): Handler {
  const text = once(() => readFileSync(join(packageRoot, "dist", "web", name), "utf8"));
  return (http) => http.body(text(), 200, { "Content-Type": `${type}; charset=utf-8` });
}

/** The web page holds nothing of anybody's, so it needs no token. */
export function page(): Hono {
  const index = asset("index.html", "text/html");
  return new Hono()
    .get("/", index)
    .get("/r/:token/", index)
    .get("/assets/app.js", asset("app.js", "text/javascript"))
    .get("/assets/app.css", asset("app.css", "text/css"));
}
