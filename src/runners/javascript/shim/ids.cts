/** `wanted`, or where that is taken, the first free one of `wanted #2`, `wanted #3` and so on. */
function claim(taken: Map<string, number>, wanted: string): string {
  let [id, nth] = [wanted, taken.get(wanted) ?? 1];
  while (taken.has(id)) id = `${wanted} #${++nth}`;
  taken.set(id, 1).set(wanted, nth);
  return id;
}

export = { claim };
