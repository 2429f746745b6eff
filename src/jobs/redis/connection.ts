import { type ChainableCommander, Redis } from "ioredis";
import pLimit from "p-limit";
import { messageOf, SetupError } from "../../support/errors.ts";

const patienceMs = 10_000;

export const retryStrategy = (tries: number): number => Math.min(100 * tries, 1000);

/** While Redis is away, a command fails at once, and is never sent twice. The connection comes back by itself. */
export async function connect(url: string): Promise<Redis> {
  const redis = new Redis(url, {
    ...{ lazyConnect: true, enableOfflineQueue: false, autoResendUnfulfilledCommands: false },
    ...{ maxRetriesPerRequest: 0, commandTimeout: patienceMs, retryStrategy },
  });
  let cause: unknown;
  redis.on("error", (error) => {
    cause = error;
  });
  try {
    await redis.connect();
    return redis;
  } catch (error) {
    redis.disconnect();
    throw new SetupError(
      "usage_error",
      `Cannot use Redis at ${new URL(url).host}: ${messageOf(cause ?? error)}. Start it, or correct --redis.`,
    );
  }
}

/** `plan` reads what it likes, and queues its writes. They are made only if none of `keys` has changed; else it runs again. */
export type Transact = <T>(keys: string[], plan: (writes: ChainableCommander) => Promise<T>) => Promise<T>;

/** A `WATCH` belongs to its connection, so this one must serve nothing else. */
export function transactionsOn(redis: Redis): Transact {
  const inTurn = pLimit(1);
  return (keys, plan) =>
    inTurn(async () => {
      for (;;) {
        await redis.pipeline().unwatch().watch(keys).exec().then(throwFirst);
        const [{ stream }, writes] = [redis, redis.multi()];
        const answer = await plan(writes);
        // A new connection watches nothing.
        if (redis.stream === stream && throwFirst(await writes.exec())) return answer;
      }
    });
}

function throwFirst(replies: [Error | null, unknown][] | null): boolean {
  for (const [error] of replies ?? []) if (error) throw error;
  return replies !== null;
}
