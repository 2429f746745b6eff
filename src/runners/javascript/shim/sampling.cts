import alarm = require("./alarm.cjs");
import callers = require("./callers.cjs");
import channel = require("./channel.cjs");
import trials = require("./trials.cjs");
import values = require("./values.cjs");

import type { Call, Sampled, SamplerName } from "../../insight.ts" with { "resolution-mode": "import" };

/**
 * Notes the calls by which a test reaches the edited functions, and makes them again with other arguments.
 * `referee/contrast/instrument.ts` has rewritten the project's functions to call `enter` or `wrap`.
 */
type Callable = (this: unknown, ...args: unknown[]) => unknown;

interface Seed {
  readonly name: string;
  readonly text: string;
  readonly held: readonly unknown[];
  readonly invoke: (args: unknown[]) => unknown;
}

/** For each function in each test. */
const mostLooks = 60;
const mostSeeds = 8;
const { trials: plan, trialMs = 0 } = channel.request.sampling ?? {};
const { stringify } = JSON;
const now = performance.now.bind(performance);
const kill = process.kill.bind(process);
const seeds = new Map<string, Seed>();
const looks = new Map<string, number>();
let keptInTest: Seed[] = [];
let outermost: Seed | undefined;
/** Set while the shim itself runs the project's code. */
let isBusy = false;

function seedOf(
  about: Sampled,
  direct: boolean,
  target: Callable,
  self: unknown,
  given: unknown[],
  maker?: Callable,
): Seed {
  const [name, form] = maker ? [maker.name || about.name, "constructor" as const] : [about.name, about.form];
  const hasObject = form === "method" || form === "property";
  const { encoded, held } = values.encodeAll(hasObject ? [self, ...given] : given);
  const call: Call = { name, form, direct, args: encoded, keywords: encoded.map(() => "") };
  const invoke = (args: unknown[]): unknown => {
    if (maker) return Reflect.construct(maker, args);
    return hasObject ? target.apply(args[0], args.slice(1)) : target.apply(self, args);
  };
  return { name, text: stringify(call), held: values.copyOf(held), invoke };
}

function keep(seed: Seed | undefined): void {
  if (!seed || seeds.has(seed.text) || keptInTest.filter(({ name }) => name === seed.name).length >= mostSeeds) return;
  seeds.set(seed.text, seed);
  keptInTest.push(seed);
  if (!plan) channel.send({ type: "sample", call: seed.text });
}

/** `ownFrames`: how many of the project's frames on the stack are this call's own. */
function note(
  ownFrames: number,
  about: Sampled,
  target: Callable,
  self: unknown,
  args: unknown[],
  maker?: Callable,
): void {
  if (maker) values.ownClasses.add(maker);
  const looked = looks.get(about.name) ?? 0;
  if (isBusy || looked >= mostLooks) return;
  looks.set(about.name, looked + 1);
  isBusy = true;
  try {
    const direct = channel.harness.has(callers.projectCallers()[ownFrames]?.file ?? "");
    const seed =
      direct || (about.edited && !about.nested) ? seedOf(about, direct, target, self, args, maker) : undefined;
    if (direct) outermost = seed;
    if (about.edited) [outermost, seed].forEach(keep);
  } catch {
    // A strange argument is no reason to fail the test.
  } finally {
    isBusy = false;
  }
}

const samplerName: SamplerName = "__patchwardenSampler";
const sampler = {
  enter: (about: Sampled, target: Callable, self: unknown, args: IArguments, maker?: Callable): void =>
    note(1, about, target, self, [...args], maker),
  wrap: (about: Sampled, wrapped: Callable): Callable =>
    new Proxy(wrapped, {
      apply(target, self, args) {
        note(0, about, target, self, args);
        return Reflect.apply(target, self, args);
      },
      construct(target, args, maker) {
        note(0, about, target, undefined, args, maker as Callable);
        return Reflect.construct(target, args, maker);
      },
    }),
};

function install(realm: object): void {
  Object.defineProperty(realm, samplerName, { value: sampler });
}

function nextTest(): void {
  looks.clear();
  [keptInTest, outermost] = [[], undefined];
}

/** For the end of the tests that share one copy of the project's modules. */
async function tryAll(): Promise<void> {
  if (!plan) return;
  isBusy = true;
  let current = "";
  const setAlarm = alarm.create(() => {
    channel.send({ type: "sample", call: current, answer: { ending: "endless" } });
    kill(process.pid, "SIGKILL");
  });
  for (const { text, held, invoke } of seeds.values()) {
    const deadline = now() + 3 * trialMs;
    for (const { call, args } of plan?.[text] ?? []) {
      if (now() > deadline) break;
      current = call;
      const makeArgs = (): unknown[] => {
        const copies = values.copyOf(held);
        return args.map((value) => values.decode(value, copies));
      };
      const answer = await trials.answerOf(makeArgs, invoke, trialMs, () => setAlarm(2 * trialMs));
      setAlarm(undefined);
      channel.send({ type: "sample", call, answer });
    }
  }
  seeds.clear();
  isBusy = false;
}

export = { install, nextTest, tryAll };
