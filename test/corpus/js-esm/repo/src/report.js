/** Runs `target` and describes the run as text. */
export async function report(pipeline, target) {
  const { ran } = await pipeline.run(target);
  const lines = ran.map((name, i) => `${i + 1}. ${name}`);
  return [`target: ${target}`, ...lines, `steps: ${ran.length}`, ''].join('\n');
}
