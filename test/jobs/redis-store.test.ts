import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { freePort, redisIn } from "../../scripts/daemons.ts";
import { RedisStore } from "../../src/jobs/redis/store.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { lacks } from "../support/parts.ts";
import { describeStore, newJob, roomy } from "./store-contract.ts";

describe.skipIf(lacks("redis"))("with a real Redis", () => {
  const scratch = new Scratch();
  let redis: Awaited<ReturnType<typeof redisIn>>;
  beforeAll(async () => {
    redis = await redisIn(scratch.folder());
  });
  afterAll(() => redis.daemon.stop().finally(() => scratch.remove()));

  async function open(options) {
    const store = await RedisStore.open(redis.url, { keepMs: 60_000, ...options });
    onTestFinished(() => store.close());
    return store;
  }

  function look() {
    const client = new Redis(redis.url);
    onTestFinished(() => client.disconnect());
    return client;
  }

  describeStore("Redis", () => {
    const own = randomUUID();
    return (options) => open({ ...options, queue: own + options.queue });
  });

  it("fails at once while Redis is away, and has lost nothing when it is back", async () => {
    const store = await open({ queue: "restart" });
    const { added } = await store.add(newJob(), roomy);
    const lease = await store.claim(60_000);
    await redis.daemon.stop("SIGKILL");
    await expect(store.finish(lease, { status: "cancelled" })).rejects.toThrow();
    await redis.daemon.start();
    await expect.poll(() => store.finish(lease, { status: "cancelled" }), { timeout: 30_000 }).toBe(true);
    await expect.poll(() => store.get("a", added.id), { timeout: 30_000 }).toMatchObject({ status: "cancelled" });
  });

  it("leaves a job with a worker that lives, though its ticket's lock has run out", async () => {
    const [store, client] = [await open({ queue: "lock" }), look()];
    await store.add(newJob(), roomy);
    const lease = await store.claim(200);
    await client.del(`patchwarden:tickets:lock:${lease.job.id}:lock`);
    await store.renew(lease, 60_000);
    await expect.poll(() => client.llen("patchwarden:tickets:lock:active"), { timeout: 30_000 }).toBe(0);
    expect([await store.claim(200), await store.renew(lease, 60_000)]).toEqual([undefined, "held"]);
  });

  it("runs a job whose server died before it got a ticket, and leaves no trace of it after its expiry", async () => {
    const clock = { now: 1e12 };
    const [store, client] = [await open({ queue: "ticket", now: () => clock.now }), look()];
    const { added } = await store.add(newJob({ spends: "once" }), roomy);
    await client.del(await client.keys("patchwarden:tickets:ticket:*"));
    expect(await store.claim(1000)).toBeUndefined();
    await store.sweep();
    const lease = await store.claim(1000);
    expect(lease.job.id).toBe(added.id);
    await store.note(lease, { message: "a" });
    await store.finish(lease, { status: "cancelled" }, [{ runId: "r", name: "patch", content: Buffer.from("x") }]);
    clock.now += 60_000;
    await store.sweep();
    expect(await client.keys("patchwarden:v1:ticket:*")).toEqual([]);
  });

  it("names a Redis that is not there, and not its password", async () => {
    const opening = RedisStore.open(`redis://:hunter2@127.0.0.1:${await freePort()}`, { queue: "q", keepMs: 1 });
    await expect(opening).rejects.toThrow(/^Cannot use Redis at 127.0.0.1:\d+: connect ECONNREFUSED [\d.:]+ Start it/);
  });
});
