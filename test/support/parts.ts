// `npm test` sets up each part and says here what it found. A bare `vitest` assumes the first two and no others.
export const parts = JSON.parse(process.env.PATCHWARDEN_TEST_PARTS ?? '{"sandbox": true, "pytest": true}');

/** For `describe.skipIf`. In CI nothing is ever missing: `npm test` fails first. */
export function lacks(...names) {
  return names.some((name) => !parts[name]);
}
