import { randomUUID } from "node:crypto";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Desk } from "../../src/jobs/desk.ts";
import { Worker } from "../../src/jobs/worker.ts";
import { SetupError } from "../../src/support/errors.ts";

const roomy = { mostQueued: 100, mostPerMinute: 100 };
const done = (result) => ({ status: "completed", result });
const newJob = (rest) => ({ id: randomUUID(), tenant: "a", kind: "k", input: { n: 1 }, ...rest });
const add = async (store, rest) => (await store.add(newJob(rest), roomy)).added;
const untilAborted = (_, signal) => new Promise((_, reject) => signal.addEventListener("abort", reject));

/** What every job store must do. `backend()` makes an empty one, and gives a function that opens it with options. */
export function describeStore(name, backend) {
  function setUp() {
    const [connect, clock] = [backend(), { now: 1e12 }];
    const open = (options) => connect({ queue: "q", keepMs: 3_600_000, now: () => clock.now, ...options });
    const store = open();
    const work = (perform, options) => {
      const settings = { concurrency: 1, timeoutMs: 60_000, tickMs: 10, onError: vi.fn(), ...options };
      const worker = new Worker({ store: open(), perform, ...settings });
      onTestFinished(() => worker.close());
      return worker;
    };
    const desk = new Desk({ store, quota: roomy });
    const reaches = (id, status) =>
      expect.poll(() => store.get("a", id), { timeout: 30_000 }).toMatchObject({ status });
    return { store, open, clock, work, desk, reaches };
  }

  describe(`${name} store`, () => {
    it("shows a job, its events and its artifacts to another process, and to no other tenant or queue", async () => {
      const { store, open } = setUp();
      const { id } = await add(store, { input: { text: "é\0\ud800'" } });
      const lease = await store.claim(1000);
      await store.note(lease, "one");
      await store.note(lease, "two");
      const patch = { runId: "r", name: "patch", content: Buffer.from([0, 255, 10]) };
      await store.finish(lease, done({ ok: true }), [patch]);
      const seen = async (from, tenant) => [
        await from.get(tenant, id),
        await from.events(tenant, id, 1),
        await from.artifact(tenant, "r", "patch"),
      ];
      const job = { ...done({ ok: true }), input: { text: "é\0\ud800'" } };
      expect(await seen(open(), "a")).toMatchObject([job, [{ sequence: 2, message: "two" }], patch]);
      expect(await seen(store, "b")).toEqual([undefined, [], undefined]);
      expect(await seen(open({ queue: "other" }), "a")).toEqual([undefined, [], undefined]);
    });

    it("hands out each job once, oldest first, and only in its own queue", async () => {
      const { store, open } = setUp();
      const ids = [(await add(store)).id, (await add(store)).id];
      expect(await open({ queue: "other" }).claim(1000)).toBeUndefined();
      const leases = [await store.claim(1000), await open().claim(1000), await store.claim(1000)];
      expect(leases.map((lease) => lease?.job.id)).toEqual([...ids, undefined]);
    });

    it("gives a dead worker's job to another, and takes exactly one result", async () => {
      const { store, clock } = setUp();
      const { id } = await add(store);
      const first = await store.claim(1000);
      clock.now += 900;
      expect(await store.renew(first, 1000)).toBe("held");
      clock.now += 900;
      expect(await store.claim(1000)).toBeUndefined();
      clock.now += 100;
      const second = await store.claim(1000);
      expect(second.attempt).toBe(2);
      expect(await store.renew(first, 1000)).toBe("lost");
      await store.note(first, "stale");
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
      const { store, clock } = setUp();
      const quota = { mostQueued: 2, mostPerMinute: 3 };
      const attempt = async (tenant = "a") => (await store.add(newJob({ tenant }), quota)).refused;
      expect([await attempt(), await attempt(), await attempt(), await attempt("b")]).toEqual([
        ...[undefined, undefined, "queue_full", undefined],
      ]);
      await Promise.all([store.claim(1000), store.claim(1000)]);
      clock.now += 20_000;
      expect(await attempt()).toBeUndefined();
      expect(await store.add(newJob(), quota)).toEqual({ refused: "rate_limited", retryAfterSeconds: 40 });
      clock.now += 40_000;
      expect(await attempt()).toBeUndefined();
    });

    it("lets one job spend what is good once, even with a full queue", async () => {
      const { store, open } = setUp();
      const quota = { ...roomy, mostQueued: 1 };
      const answers = await Promise.all([store, open()].map((one) => one.add(newJob({ spends: "p" }), quota)));
      const [added] = answers.flatMap((answer) => answer.added ?? []);
      expect(answers.flatMap((answer) => answer.spentBy?.id ?? [])).toEqual([added.id]);
    });

    it("forgets a job some time after it ended, and never while it runs", async () => {
      const { store, open, clock } = setUp();
      const { id } = await add(store);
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
      expect(await open({ now: () => before }).get("a", id)).toBeUndefined();
    });
  });

  describe(`a worker on the ${name} store`, () => {
    it("runs each job once among several workers", async () => {
      const { store, work, desk } = setUp();
      const perform = vi.fn(async ({ input }) => ({ result: input }));
      const jobs = await Promise.all(Array.from({ length: 20 }, (_, n) => add(store, { input: { n } })));
      for (const concurrency of [1, 2, 3]) work(perform, { concurrency });
      const ended = await Promise.all(jobs.map(({ id }) => desk.wait("a", id, 30_000)));
      expect(ended.map(({ result }) => result)).toEqual(jobs.map(({ input }) => input));
      expect(perform).toHaveBeenCalledTimes(20);
    });

    it("cancels a queued job and a running one, for their own tenant alone", async () => {
      const { store, work, desk, reaches } = setUp();
      const [running, queued] = [await add(store), await add(store)];
      const perform = vi.fn(untilAborted);
      work(perform);
      await reaches(running.id, "running");
      await expect(desk.cancel("b", running.id, 0)).rejects.toMatchObject({ code: "not_found" });
      expect(await store.get("a", running.id)).toMatchObject({ isCancelRequested: false });
      for (const { id } of [queued, running]) expect((await desk.cancel("a", id, 30_000)).status).toBe("cancelled");
      expect(perform).toHaveBeenCalledTimes(1);
    });

    it("puts its job back when it is shut down, however often", async () => {
      const { store, work, reaches } = setUp();
      const { id } = await add(store);
      for (let restart = 0; restart < 4; restart++) {
        const worker = work(untilAborted);
        await reaches(id, "running");
        await worker.close();
      }
      work(async () => ({ result: {} }));
      await reaches(id, "completed");
    });

    it("fails a job that runs too long, is refused, breaks, or keeps killing its worker", async () => {
      const { store, work, desk, clock } = setUp();
      const jobs = [await add(store)];
      for (let death = 0; death < 3; death++) clock.now += (await store.claim(1000)) && 1000;
      for (const kind of ["slow", "refused", "broken"]) jobs.push(await add(store, { kind }));
      const errors = { refused: new SetupError("not_allowed", "No."), broken: new Error("at /secret/path") };
      work((job, signal) => (errors[job.kind] ? Promise.reject(errors[job.kind]) : untilAborted(job, signal)), {
        timeoutMs: 50,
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
