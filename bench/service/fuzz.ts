import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { ensureVirtualenv } from "../../scripts/setup.ts";
import { type Row, scratch } from "../measure.ts";

const script = `
"$1" "$2" serve --allow-uploads --rate-limit 100000 --max-queued 100000 --job-timeout 2 >&3 2>&3 &
until grep -q Serving log; do sleep 0.2; done
"$3" run http://127.0.0.1:8080/openapi.json --header "Authorization: Bearer $PATCHWARDEN_TOKEN" --no-color \\
  --checks not_a_server_error,response_schema_conformance --phases coverage,fuzzing --max-examples 40 --seed 8 --request-timeout 60 --workers 2
status=$?; kill $!; wait; cat log; exit $status`;

/** Generated requests name hosts at random, so the server and schemathesis have no network but their own loopback. */
export async function measureFuzz(): Promise<Row[]> {
  const python = await ensureVirtualenv("schemathesis", ["schemathesis"]);
  if (!python) throw new Error("Could not install schemathesis.");
  const env = {
    ...process.env,
    XDG_STATE_HOME: scratch.folder(),
    PATCHWARDEN_TOKEN: "a-token-for-the-benchmark-alone",
  };
  const programs = [process.execPath, resolve("dist/cli/main.js"), join(python, "../schemathesis")];
  const { stdout, status } = spawnSync(
    "bwrap",
    [
      "--dev-bind",
      "/",
      "/",
      "--unshare-net",
      "--die-with-parent",
      "sh",
      "-c",
      `exec 3>log${script}`,
      "sh",
      ...programs,
    ],
    { cwd: scratch.folder(), env, encoding: "utf8", maxBuffer: 2 ** 30 },
  );
  const statuses = [...stdout.matchAll(/"status":(\d{3})/g)].map(([, code]) => Number(code));
  const faults = stdout.split("\n").filter((line) => line.includes('"level":"error"'));
  if (status !== 0 || faults.length > 0) console.error(stdout.replace(/^\{"level":"info".*\n/gm, ""));
  return [
    {
      work: "Requests that schemathesis generates",
      target: "no 5xx",
      measured: `${statuses.filter((code) => code >= 500).length} 5xx; ${faults.length} errors in the log`,
      basis: `${statuses.length} requests; ${status === 0 ? "every" : "not every"} answer fits its schema`,
    },
  ];
}
