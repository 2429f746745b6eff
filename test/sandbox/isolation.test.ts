import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, closeSync, openSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { lacks } from "../support/parts.ts";
import { folderWith } from "../support/project.ts";
import { bytesOf, targetAt } from "../target/helpers.ts";
import { callers, folderOf, isRoot, ordinaryUser, useDriver } from "./callers.ts";

const connect = `require("net").connect(+process.argv[2], "127.0.0.1")
  .on("data", (text) => console.log("" + text)).on("error", ({ code }) => console.log(code));`;
const serveAndConnect = `const server = require("net").createServer((line) => { line.end("own"); server.close(); });
  server.listen(+process.argv[2], "127.0.0.1", () => require("./connect.cjs"));`;

async function portOfHostServer() {
  const server = createServer((line) => line.end("host")).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server.address().port;
}

describe.skipIf(lacks("sandbox"))("the sandbox", () => {
  const run = useDriver();

  describe.each(callers)("for $name", (caller) => {
    it("has a loopback of its own, and the host's only if the job asks", async () => {
      const port = await portOfHostServer();
      const root = folderOf(caller, { "connect.cjs": connect, "serve.cjs": serveAndConnect });
      const closed = await run(caller, root, `$NODE connect.cjs ${port}; $NODE serve.cjs ${port}`);
      expect(closed.log).toBe("ECONNREFUSED\nown\n");
      expect(closed.version).toMatch(caller.old ? /^0\.8/ : /^\d+\.\d+/);
      expect((await run(caller, root, `$NODE connect.cjs ${port}`, { network: true })).log).toBe("host\n");
    });

    it("shows none of the caller's variables, home, descriptors or processes", async () => {
      const home = folderOf(caller, { notes: "marker-in-home", held: "marker-held-open" });
      const held = openSync(join(home, "held"), "r");
      onTestFinished(() => closeSync(held));
      const script = `env; cat /proc/*/environ /proc/*/cmdline ${home}/notes; cat <&7; ls -l /proc/*/fd/; ls -A ~; echo end`;
      const { log } = await run(caller, folderOf(caller), script, {
        env: { HOME: home, TOKEN: "marker-in-variable" },
        descriptors: Array(5).fill(held),
      });
      expect(log).not.toMatch(/marker-|\/held|driver\.mjs/);
      expect(log).toContain(`${home}/notes: No such file`);
      expect(log).toMatch(/end\n$/);
    });

    it("lets a job write to its project, home and /tmp, and none of it reaches the host", async () => {
      const root = folderOf(caller, { "a/edit": "old", "a/gone": "old", "b/c/deep": "old" });
      const tools = folderOf(caller, { tool: "tool" });
      const before = [bytesOf(root), bytesOf(tools)];
      const script = `set -e; echo new > a/edit; rm a/gone; rm -r b; mkdir b; chmod 700 a; echo new > a/added
        echo new > ~/x; echo new > /tmp/x; echo new > /dev/shm/x; echo new > /var/tmp/x; cat a/* ${tools}/tool; ls b
        for place in ${tools}/tool ${tools}/x; do if touch $place 2>/dev/null; then echo wrote $place; fi; done`;
      expect(await run(caller, root, script, { readable: [tools] })).toMatchObject({
        exitCode: 0,
        log: "new\nnew\ntool",
      });
      expect([bytesOf(root), bytesOf(tools)]).toEqual(before);
    });

    it("mounts nothing writable but the job's own disk", async () => {
      const root = folderOf(caller);
      const mounts = (await run(caller, root, "cat /proc/mounts")).log.trim().split("\n");
      const writable = mounts.map((line) => line.split(" ")).filter(([, , , options]) => options.startsWith("rw"));
      // An engine leaves small folders of the container's own memory writable.
      const own = caller.kind ? /^\/(proc|dev|sys\/fs\/cgroup$|tmp\/home$)/ : /^\/(proc|dev\/)/;
      const places = writable.map(([, place]) => place).filter((place) => !own.test(place));
      expect(places.sort()).toEqual(["/tmp", root, "/var/tmp"].sort());
    });

    it("lays the layer over the project, and conceals paths in it and in readable folders", async () => {
      const root = folderOf(caller, { kept: "kept ", swapped: "old", "gone/a": "marker", "sealed/b": "marker" });
      const tools = folderOf(caller, { tool: "tool ", key: "marker", "keys/one": "marker" });
      const alias = join(folderOf(caller), "alias");
      symlinkSync(tools, alias);
      symlinkSync("/nowhere", join(tools, "link"));
      const { log } = await run(caller, root, `find . ${tools} ${alias}/ -type f -exec cat {} +`, {
        layer: { swapped: "new ", gone: null },
        readable: [tools, alias],
        concealed: [join(root, "sealed"), ...["key", "keys", "link", "absent"].map((name) => join(tools, name))],
      });
      expect(log.trim().split(" ").sort()).toEqual(["kept", "new", "tool", "tool"]);
    });

    it("can reopen its standard streams by name", async () => {
      const script = "set -e; echo out > /dev/stdout; echo err > /dev/stderr; cat /dev/stdin";
      expect(await run(caller, folderOf(caller), script)).toMatchObject({ exitCode: 0, log: "out\nerr\n" });
    });

    it.skipIf(!isRoot)("runs a project that another user owns", async () => {
      const root = folderWith({ "src/a": "old\n", "src/b": "kept\n", "tests/gone": "", "tests/kept": "" });
      execFileSync("chown", ["-R", "2:2", root]);
      chmodSync(root, 0o755);
      const script = "set -e; cat src/a src/b; ls tests; touch cache src/cache";
      const layer = { "src/a": "new\n", "tests/gone": null };
      expect(await run(caller, root, script, { layer })).toMatchObject({ exitCode: 0, log: "new\nkept\nkept\n" });
      expect([readFileSync(join(root, "src/a"), "utf8"), statSync(join(root, "src")).uid]).toEqual(["old\n", 2]);
    });
  });

  it.skipIf(!isRoot)("lets an ordinary user write all over a checkout that a group shares", async () => {
    const root = folderWith({ "src/edit": "old\n", "src/gone": "", "src/.env": "", "sealed/a": "" });
    execFileSync("chown", ["-R", "1:2", root]);
    const ids = [vi.spyOn(process, "geteuid"), vi.spyOn(process, "getegid")].map((spy) => spy.mockReturnValue(1));
    onTestFinished(() => ids.forEach((spy) => void spy.mockRestore()));
    const target = targetAt(root);
    const entries = [...target.layerFor(target.workingTree.without("sealed"))];
    const layer = Object.fromEntries(entries.map(([path, state]) => [path, state?.content.toString() ?? null]));
    const script = "set -e; echo new >> src/edit; rm src/gone; touch src/new; cat src/edit; ls -A *";
    expect(await run(ordinaryUser, root, script, { layer })).toMatchObject({
      exitCode: 0,
      log: "old\nnew\nedit\nnew\n",
    });
  });

  it("does not show the bare project under another name", async () => {
    const [caller] = callers;
    const parent = folderWith({ "project/.env": "marker", neighbour: "neighbour" });
    const alias = join(folderWith(), "alias");
    symlinkSync(parent, alias);
    const script = `find ${alias}/ -type f -exec cat {} +`;
    const options = { layer: { ".env": null }, readable: [alias] };
    expect((await run(caller, join(parent, "project"), script, options)).log).toBe("neighbour");
  });
});
