// Model-written; see ../oracle.ts.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { finished } = require("node:stream/promises");
const inject = require("./");

test("f2a897f", async () => {
  const echo = (request, response) => response.end(JSON.stringify([request.aborted, request.httpVersion]));
  assert.equal((await inject(echo, { method: "POST", url: "/a?b=1", payload: "c" })).body, '[false,"1.1"]');
});

test("76e15f2", async () => {
  const events = [];
  let done;
  const reply = await inject((_, response) => {
    for (const name of ["finish", "close"]) response.on(name, () => events.push(name));
    done = finished(response);
    response.end("bye");
  }, "/x");
  await done;
  assert.deepEqual([reply.body, events], ["bye", ["finish", "close"]]);
});
