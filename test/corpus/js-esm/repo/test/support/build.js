import { setImmediate as tick } from 'node:timers/promises';
import { Pipeline } from '../../src/index.js';

/** Builds a pipeline from `{ name: needs }`; each step yields once and returns its name. */
export function build(graph) {
  const pipeline = new Pipeline();
  for (const [name, needs] of Object.entries(graph)) pipeline.step(name, needs, () => tick(name));
  return pipeline;
}
