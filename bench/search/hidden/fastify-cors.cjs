// Model-written; see ../oracle.ts.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const fastify = require("fastify");
const cors = require("./");

test("6448dc9", async () => {
  const app = fastify();
  app.register(async (scope) => scope.register(cors), { prefix: "/v2" });
  const headers = { origin: "a.test", "access-control-request-method": "PUT" };
  const statusOf = async (url) => (await app.inject({ method: "OPTIONS", url, headers })).statusCode;
  assert.deepEqual([await statusOf("/v2"), await statusOf("/v2/a/b"), await statusOf("/v3")], [204, 204, 404]);
});

test("dc7ad95", async () => {
  const app = fastify().register(cors, { origin: ["b.test", /^a\.test$/g] });
  app.get("/", async () => "");
  for (const origin of ["a.test", "a.test", "a.test", "c.test", "a.test"]) {
    const { headers } = await app.inject({ url: "/", headers: { origin } });
    assert.equal(headers["access-control-allow-origin"], origin === "a.test" ? origin : undefined);
  }
});
