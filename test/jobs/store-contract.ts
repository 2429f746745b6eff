import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Desk } from "../../src/jobs/desk.ts";
import { Worker } from "../../src/jobs/worker.ts";
import { SetupError } from "../../src/support/errors.ts";

export const roomy = { mostQueued: 100, mostPerMinute: 100 };
const shortLeaseMs = 200;
const done = (result) => ({ status: "completed", result });
export const newJob = (rest) => ({ id: randomUUID(), tenant: "a", kind: "k", title: "t", input: { n: 1 }, ...rest });
const add = async (store, rest) => (await store.add(newJob(rest), roomy)).added;
const untilAborted = (_, signal) => new Promise((_, reject) => signal.addEventListener("abort", reject));

/** What every job store must do. `backend()` makes an empty one, and gives a function that opens it with options. */
export function describeStore(name, backend) {
  async function setUp() {
    const [connect, clock] = [backend(), { now: 1e12 }];
    const open = (options) => connect({ queue: "q", keepMs: 3_600_000, now: () => clock.now, ...options });
    const store = await open();
    const work = async (perform, options) => {
      const settings = { concurrency: 1, timeoutMs: 60_000, tickMs: 10, onError: vi.fn(), ...options };
      const worker = new Worker({ store: await open(), perform, ...settings });
      onTestFinished(() => worker.close());
      return worker;
    };
    const desk = new Desk({ store, quotaOf: () => roomy });
    const reaches = (id, status) =>
      expect.poll(() => store.get("a", id), { timeout: 30_000 }).toMatchObject({ status });
    /** A lease runs out by the store's clock, or by the real one. */
    const claimAfterDeath = () => {
      clock.now += shortLeaseMs;
      return vi.waitUntil(() => store.claim(shortLeaseMs), { timeout: 30_000 });
    };
    return { store, open, clock, work, desk, reaches, claimAfterDeath };
  }

  describe(`${name} store`, () => {
    it("shows a job, its events and its artifacts to another process, and to no other tenant or queue", async () => {
      const { store, open } = await setUp();
      const { id } = await add(store, { input: { text: "é\0\ud800'" } });
      const lease = await store.claim(1000);
      await store.note(lease, { message: "one" });
      await store.note(lease, { message: "two" });
      const patch = { runId: "r", name: "patch", content: Buffer.from([0, 255, 10]) };
      await store.finish(lease, done({ ok: true }), [patch]);
      const seen = async (from, tenant) => [
        await from.get(tenant, id),
        await from.events(tenant, id, 1),
        await from.artifact(tenant, "r", "patch"),
        await from.input(tenant, id),
        await from.list(tenant, 10),
      ];
      const [job, events, input] = [done({ ok: true }), [{ sequence: 2, message: "two" }], { text: "é\0\ud800'" }];
      expect(lease.job.input).toEqual(input);
      expect(await seen(await open(), "a")).toMatchObject([job, events, patch, input, [{ id, title: "t" }]]);
      expect(await seen(store, "b")).toEqual([undefined, [], undefined, undefined, []]);
      expect(await seen(await open({ queue: "other" }), "a")).toEqual([undefined, [], undefined, undefined, []]);
      expect([await store.secret("first"), await (await open()).secret("second")]).toEqual(["first", "first"]);
    });

    it("hands out each job once, oldest first, and only in its own queue", async () => {
      const { store, open } = await setUp();
      const ids = [(await add(store)).id, (await add(store)).id];
      expect(await (await open({ queue: "other" })).claim(1000)).toBeUndefined();
      const leases = [await store.claim(1000), await (await open()).claim(1000), await store.claim(1000)];
      expect(leases.map((lease) => lease?.job.id)).toEqual([...ids, undefined]);
      await add(store);
      expect(await store.counts()).toEqual({ queued: 1, running: 2 });
    });

    it("takes turns between tenants, past a job that was cancelled", async () => {
      const { store, clock } = await setUp();
      for (const id of ["a1", "a2", "a3", "a4", "a5", "b1", "b2", "c1"]) {
        await add(store, { id, tenant: id[0] });
        clock.now += 1;
      }
      const order = [];
      for (let lease = await store.claim(60_000); lease; lease = await store.claim(60_000)) {
        order.push(lease.job.id);
        await store.finish(lease, done({}));
        if (lease.job.id === "b2") await store.cancel("a", "a3");
        clock.now += 1;
      }
      expect(order).toEqual(["a1", "b1", "c1", "a2", "b2", "a4", "a5"]);
    });

    it("gives a dead worker's job to another, and takes exactly one result", async () => {
      const { store, clock, claimAfterDeath } = await setUp();
      const { id } = await add(store);
      const first = await store.claim(shortLeaseMs);
      expect(await store.renew(first, 60_000)).toBe("held");
      clock.now += 2 * shortLeaseMs;
      await setTimeout(2 * shortLeaseMs);
      expect(await store.claim(shortLeaseMs)).toBeUndefined();
      await store.renew(first, shortLeaseMs);
      const second = await claimAfterDeath();
      expect(second.attempt).toBe(2);
      expect(await store.renew(first, 1000)).toBe("lost");
      await store.note(first, { message: "stale" });
      await store.release(first);
      const stale = [{ runId: "r", name: "patch", content: Buffer.from("x") }];
      expect(await store.finish(first, done({ by: 1 }), stale)).toBe(false);
      expect(await store.finish(second, done({ by: 2 }))).toBe(true);
      expect(await store.finish(second, done({ by: 3 }), stale)).toBe(false);
      await store.cancel("a", id);
      expect(await store.get("a", id)).toMatchObject(done({ by: 2 }));
      expect([await store.events("a", id, 0), await store.artifact("a", "r", "patch")]).toEqual([[], undefined]);
    });

    it("bounds each tenant's queue and rate", async () => {
      const { store, clock } = await setUp();
      const quota = { mostQueued: 2, mostPerMinute: 3 };
      const attempt = async (tenant = "a") => (await store.add(newJob({ tenant }), quota)).refused;
      expect([await attempt(), await attempt(), await attempt(), await attempt("b")]).toEqual([
        ...[undefined, undefined, "queue_full", undefined],
      ]);
      while (await store.claim(600_000));
      clock.now += 20_000;
      expect(await attempt()).toBeUndefined();
      expect(await store.add(newJob(), quota)).toEqual({ refused: "rate_limited", retryAfterSeconds: 40 });
      clock.now += 40_000;
      expect(await attempt()).toBeUndefined();
    });

    it("lets one job spend what is good once, even with a full queue", async () => {
      const { store, open } = await setUp();
      const quota = { ...roomy, mostQueued: 1 };
      const answers = await Promise.all([store, await open()].map((one) => one.add(newJob({ spends: "p" }), quota)));
      const [added] = answers.flatMap((answer) => answer.added ?? []);
      expect(answers.flatMap((answer) => answer.spentBy?.id ?? [])).toEqual([added.id]);
    });

    it("forgets a job some time after it ended, and never while it waits or runs", async () => {
      const { store, open, clock } = await setUp();
      const [{ id }, dropped] = [await add(store), await add(store)];
      await store.cancel("a", dropped.id);
      clock.now += 4_000_000;
      await store.sweep();
      expect(await store.get("a", dropped.id)).toBeUndefined();
      const lease = await store.claim(1000);
      clock.now += 3_000_000;
      await store.renew(lease, 1000);
      clock.now += 3_000_000;
      await store.sweep();
      await store.finish(lease, done({}), [{ runId: "r", name: "patch", content: Buffer.from("x") }]);
      const before = clock.now;
      clock.now += 3_599_999;
      expect(await store.get("a", id)).toBeDefined();
      clock.now += 1;
      expect([await store.get("a", id), await store.artifact("a", "r", "patch")]).toEqual([undefined, undefined]);
      await store.sweep();
      expect(await (await open({ now: () => before })).get("a", id)).toBeUndefined();
    });
  });

  describe(`a worker on the ${name} store`, () => {
    it("runs each job once among several workers", async () => {
      const { store, work, desk } = await setUp();
      const perform = vi.fn(async ({ input }) => ({ result: input }));
      const jobs = await Promise.all(Array.from({ length: 20 }, (_, n) => add(store, { input: { n } })));
      for (const concurrency of [1, 2, 3]) await work(perform, { concurrency });
      const ended = await Promise.all(jobs.map(({ id }) => desk.wait("a", id, 30_000)));
      expect(ended.map(({ result }) => result)).toEqual(jobs.map((_, n) => ({ n })));
      expect(perform).toHaveBeenCalledTimes(20);
    });

    it("cancels a queued job and a running one, for their own tenant alone", async () => {
      const { store, work, desk, reaches } = await setUp();
      const [running, queued] = [await add(store), await add(store)];
      const perform = vi.fn(untilAborted);
      await work(perform);
      await reaches(running.id, "running");
      await expect(desk.cancel("b", running.id, 0)).rejects.toMatchObject({ code: "not_found" });
      expect(await store.get("a", running.id)).toMatchObject({ isCancelRequested: false });
      for (const { id } of [queued, running]) expect((await desk.cancel("a", id, 30_000)).status).toBe("cancelled");
      expect(perform).toHaveBeenCalledTimes(1);
    });

    it("keeps a result until the store takes it", async () => {
      const { store, work, reaches } = await setUp();
      const { id } = await add(store);
      vi.spyOn(store, "finish").mockRejectedValueOnce(new Error("away"));
      const perform = vi.fn(async () => ({ result: {} }));
      await work(perform, { store });
      await reaches(id, "completed");
      expect(perform).toHaveBeenCalledTimes(1);
    });

    it("puts its job back when it is shut down, however often", async () => {
      const { store, work, reaches } = await setUp();
      const { id } = await add(store);
      for (let restart = 0; restart < 4; restart++) {
        const worker = await work(untilAborted);
        await reaches(id, "running");
        await worker.close();
      }
      await work(async () => ({ result: {} }));
      await reaches(id, "completed");
    });

    it("fails a job that runs too long, is refused, breaks, or keeps killing its worker", async () => {
      const { store, work, desk, clock, claimAfterDeath } = await setUp();
      const jobs = [await add(store)];
      for (let death = 0; death < 3; death++) await claimAfterDeath();
      clock.now += shortLeaseMs;
      for (const kind of ["slow", "refused", "broken"]) jobs.push(await add(store, { kind }));
      const errors = { refused: new SetupError("not_allowed", "No."), broken: new Error("at /secret/path") };
      await work((job, signal) => (errors[job.kind] ? Promise.reject(errors[job.kind]) : untilAborted(job, signal)), {
        timeoutMs: 50,
        leaseMs: 2000,
      });
      const ended = await Promise.all(jobs.map(({ id }) => desk.wait("a", id, 30_000)));
      expect(ended.map(({ error }) => error.code)).toEqual([
        "worker_lost",
        "job_timeout",
        "not_allowed",
        "internal_error",
      ]);
      expect(JSON.stringify(ended)).not.toContain("/secret");
    });
  });
}
