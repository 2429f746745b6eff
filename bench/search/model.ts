import { Command } from "commander";
import { withRepairFlags } from "../../src/cli/flags.ts";

export interface ChosenModel {
  readonly name: string;
  readonly flags: readonly string[];
  readonly options: Readonly<Record<string, unknown>>;
}

/** `BENCH_MODEL` holds the flags of `repair` that name a model, such as `--base-url URL --model NAME`. */
export function chosenModel(): ChosenModel | undefined {
  const flags = process.env.BENCH_MODEL?.trim().split(/\s+/);
  if (!flags) return undefined;
  const options = withRepairFlags(new Command()).parse(flags, { from: "user" }).opts();
  return { flags, options, name: String(options.model ?? options.provider) };
}
