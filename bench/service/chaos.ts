import { randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import type { Daemon } from "../../scripts/daemons.ts";
import { times } from "../../src/support/collections.ts";
import type { Row } from "../measure.ts";
import { type Stand, withStand } from "./stand.ts";

const [jobs, clients] = [1000, 50];
const fixFor = (number: number): string => `print(int(input()) * 2)  # ${number}\n`;

export async function measureChaos(): Promise<Row[]> {
  return [
    await withStand({}, (stand) => survive("SQLite", stand)),
    await withStand({ workers: 2 }, (stand) => survive("Redis", stand)),
  ];
}

async function survive(store: string, stand: Stand): Promise<Row> {
  const { ask, ended } = stand;
  const submit = (number: number): ReturnType<Stand["ask"]> =>
    ask(
      "/v1/snippet",
      {
        original_code: "print(int(input()) * tow)\n",
        candidate_code: fixFor(number),
        test_cases: [{ stdin: "4", expected_stdout: "8" }],
      },
      `${number}`,
    );
  const killers = Object.entries(killersFor(stand));
  const kills = new Map(killers.map(([name]) => [name, 0]));
  let isOver = false;
  const killing = (async () => {
    for (let turn = 0; !isOver; turn++) {
      await setTimeout(randomInt(1000, 8000));
      const [name = "", kill] = killers[turn % killers.length] ?? [];
      if (!isOver) await kill?.().then(() => kills.set(name, (kills.get(name) ?? 0) + 1));
    }
  })();
  const first = await pLimit(clients)
    .map(
      times(jobs, (number) => number),
      async (number) => ended(await submit(number)),
    )
    .finally(() => {
      isOver = true;
      return killing;
    });

  // A result that was replaced, or a job that was made twice, would show in a second look.
  const second = await pLimit(clients).map(first, (_, number) => submit(number));
  const steady = first.filter((job, number) => JSON.stringify(job) === JSON.stringify(second[number]));
  const right = first.filter(({ result }, number) => result?.snippet?.fixed_code === fixFor(number));
  return {
    work: `1,000 jobs from 50 clients under \`kill -9\`, ${store}`,
    target: "none lost, one result each",
    measured: `${steady.length} with one result; ${right.length} verified`,
    basis: `killed: ${[...kills].map(([name, amount]) => `${name} ${amount}`).join(", ")}`,
  };
}

function killersFor({ api, redis, workers }: Stand): Record<string, () => Promise<unknown>> {
  const restart = async (daemon: Daemon | undefined): Promise<unknown> =>
    daemon?.stop("SIGKILL").then(() => daemon.start());
  if (redis)
    return {
      workers: () => restart(workers[randomInt(workers.length)]),
      API: () => restart(api),
      Redis: () => restart(redis),
    };
  const child = (): number => Number.parseInt(readFileSync(`/proc/${api.pid}/task/${api.pid}/children`, "utf8"), 10);
  return { worker: async () => process.kill(child(), "SIGKILL"), API: () => restart(api) };
}
