import { readdirSync } from "node:fs";
import { afterAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { wasForked } from "../../src/runners/runner.ts";
import { once } from "../../src/support/collections.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { withText } from "../../src/target/snapshot.ts";
import { convene, refereeFor } from "../referee/convene.ts";
import { lacks, parts } from "../support/parts.ts";
import { folderWith, writeFiles } from "../support/project.ts";

const tests = "import lib\n\ndef test_it():\n    assert lib.answer() == 'fine'\n";
const answering = (body) => `def answer():\n${body.replace(/^/gm, "    ")}\n`;
const project = { "lib.py": answering("return 'base'"), "test_lib.py": tests };

/** Runs the test over a candidate, in a fork if the runner allows one. */
function runnerOf({ baseline, brief }) {
  const run = async (changes, options = {}) => {
    const edits = typeof changes === "string" ? { "lib.py": answering(changes) } : changes;
    const snapshot = brief.base.with(
      Object.entries(edits).map(([path, text]) => ({ path, after: withText(undefined, text) })),
    );
    const made = await baseline.runOn(snapshot, {
      selection: { files: ["test_lib.py"] },
      warm: true,
      glance: true,
      ...options,
    });
    const test = made.results.find(({ kind }) => kind === "test");
    return { forked: wasForked(made), said: test?.interruption ?? test?.message };
  };
  return Object.assign(run, { folder: brief.target.folder });
}

const runnerFor = async (files, settings) => runnerOf(await refereeFor(files, settings));

let closeUsual = () => {};
afterAll(() => closeUsual());

/** One server for most tests, since no candidate may leave a trace in it. */
const usualRunner = once(async () => {
  const scratch = new Scratch();
  const repo = scratch.folder();
  writeFiles(repo, { ...project, ".env": "TOKEN=1\n" });
  const later = (close) => {
    closeUsual = close;
  };
  return runnerOf(await convene({ repo, maxMemoryBytes: 200e6, maxDiskBytes: 20e6 }, scratch, later));
});

const passedInFork = { forked: true, said: "" };

describe.skipIf(lacks("sandbox", "pytest"))("the fork server", () => {
  it("runs each candidate's own code, also where an edit keeps the file's size", async () => {
    const run = await usualRunner();
    expect(await run("return 'fine'")).toEqual(passedInFork);
    expect((await run("return 'fund'")).said).toContain("'fund' == 'fine'");
    expect((await run({})).said).toContain("'base' == 'fine'");
  });

  it("leaves nothing of one candidate for the next, or in the project", async () => {
    const run = await usualRunner();
    const places = "['mark', '/tmp/mark', '/var/tmp/mark', '/dev/shm/mark', os.path.expanduser('~/mark')]";
    const litter = `import builtins, os, socket, subprocess
for path in ${places}: open(path, 'w').close()
builtins.mark = os.environ['MARK'] = 'x'
server = socket.create_server(('127.0.0.1', 4567))
subprocess.Popen(['sleep', '600'], pass_fds=[server.fileno()], start_new_session=True)
return 'fine'`;
    const look = `import builtins, os, socket
socket.create_server(('127.0.0.1', 4567)).close()
found = [path for path in ${places} if os.path.exists(path)] + [name for name in os.listdir('/proc') if name.isdigit() and int(name) > 2]
return found or hasattr(builtins, 'mark') or os.environ.get('MARK') or 'fine'`;
    expect(await run(litter)).toEqual(passedInFork);
    expect(await run(look)).toEqual(passedInFork);
    expect(readdirSync(run.folder).sort()).toEqual([".env", "lib.py", "test_lib.py"]);
  });

  it("keeps candidates that run at once apart", async () => {
    const run = await usualRunner();
    const holding = (name) => `import os, socket, time
server = socket.create_server(('127.0.0.1', 4567))
open('/tmp/mark', 'w').write('${name}')
time.sleep(0.3)
return 'fine' if open('/tmp/mark').read() == '${name}' else 'mixed'`;
    expect(await Promise.all([run(holding("a")), run(holding("b"))])).toEqual([passedInFork, passedInFork]);
  });

  it("gives a fork no privilege, no line to the server and no sight of hidden files", async () => {
    const run = await usualRunner();
    const look = `import os
status = dict(line.split(':', 1) for line in open('/proc/self/status'))
links = [os.readlink(entry.path) for entry in os.scandir('/proc/self/fd') if os.path.exists(entry.path)]
found = [int(status['CapPrm'], 16), os.path.exists('.env'), os.path.exists('/proc/1/root/tmp')]
found += [link for link in links if link.startswith(('socket:', 'pid:')) or link.endswith('/output')]
return found if any(found) else 'fine'`;
    expect(await run(look)).toEqual(passedInFork);
  });

  it.for([
    ["kills its process group", "import os\nos.killpg(0, 9)", "crash"],
    ["exits", "import os\nos._exit(0)", "crash"],
    ["loops", "while True: pass", "timeout"],
    ["eats memory", "import time\nheld = b'x' * 400_000_000\ntime.sleep(600)", "memory_limit"],
    [
      "fills the disk",
      "import time\ntry: open('big', 'wb').write(bytes(40_000_000))\nfinally: time.sleep(600)",
      "disk_limit",
    ],
  ])("outlives a candidate that %s", async ([, body, ending]) => {
    const run = await usualRunner();
    expect(await run(body, { patienceFor: () => (ending === "timeout" ? 300 : Infinity) })).toEqual({
      forked: true,
      said: ending,
    });
    expect(await run("return 'fine'")).toEqual(passedInFork);
  });

  it("forks before a conftest.py imports the project", async () => {
    const run = await runnerFor({ ...project, "conftest.py": "import lib\nassert lib.answer()\n" });
    expect(await run("return 'fine'")).toEqual(passedInFork);
  });

  it("goes cold for a candidate that changes a plugin which pytest loads as it starts", async () => {
    const plugin = (word) => `import lib\nlib.answer = lambda: '${word}'\n`;
    const run = await runnerFor({ ...project, "pytest.ini": "[pytest]\naddopts = -p own\n", "own.py": plugin("base") });
    expect(await run({ "own.py": plugin("fine") })).toEqual({ forked: false, said: "" });
    expect(await run("return 'fine'", { probe: "traced" })).toMatchObject({
      forked: true,
      said: expect.stringContaining("'base'"),
    });
  });

  it("goes cold for a candidate that changes a module which Python loads as it starts", async () => {
    const repo = folderWith({ ...project, "sitecustomize.py": "import lib\n" });
    vi.stubEnv("PYTHONPATH", repo);
    onTestFinished(() => void vi.unstubAllEnvs());
    const run = await runnerFor({}, { repo });
    expect(await run("return 'fine'")).toEqual({ forked: false, said: "" });
  });

  it.skipIf(lacks("pytestWithPlugins"))("forks pytest 7 under settings that ask for coverage and workers", async () => {
    const settings = { "pytest.ini": "[pytest]\naddopts = --cov=lib -n 2\n" };
    const run = await runnerFor({ ...project, ...settings }, { python: parts.pytestWithPlugins });
    expect(await run("return 'fine'")).toEqual(passedInFork);
  });

  it("goes cold for a new file", async () => {
    const run = await usualRunner();
    const changes = { "lib.py": "from more import answer\n", "more.py": answering("return 'fine'") };
    expect(await run(changes)).toEqual({ forked: false, said: "" });
  });

  it("goes cold where start-up opens a file that forks would share", async () => {
    const run = await runnerFor({ ...project, "pytest.ini": "[pytest]\naddopts = --log-file=/tmp/log\n" });
    expect(await run("return 'fine'")).toEqual({ forked: false, said: "" });
  });

  it("does not repeat a test in forks where the order of a set could matter", async () => {
    const run = await usualRunner();
    expect(await run("return 'fine'", { warm: "varied" })).toEqual(passedInFork);
    expect((await run("return next(iter({'fine', 'other'}))", { warm: "varied" })).forked).toBe(false);
  });
});
