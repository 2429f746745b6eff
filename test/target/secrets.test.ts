import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { check } from "../../src/operations/check.ts";
import { verify } from "../../src/operations/verify.ts";
import { loadSealed } from "../../src/target/sealed.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, repositoryWith, writeFiles } from "../support/project.ts";
import { outputOf, pathsOf, summaryOf, targetAt } from "./helpers.ts";

const secrets = {
  ".env": "marker",
  "app/.env.production": "marker",
  "prod.env": "marker",
  ".envs/.local/.django": "marker",
  ".ssh/config": "marker",
  "deploy/id_ed25519": "marker",
  "tls/server.key": "marker",
  "tls/server.pem": "PRIVATE KEY marker",
  "service-account.json": "PRIVATE KEY marker",
  ".npmrc": "_authToken=marker",
  ".venv/pip.conf": "marker",
};
const harmless = {
  ".env.example": "",
  "app/.npmrc": "save-exact=true",
  "environment.py": "",
  "keys.json": "{}",
  "tls/ca.pem": "CERTIFICATE",
};

describe("secret files", () => {
  it("are no part of the project, and cannot be read from it", () => {
    const { workingTree } = targetAt(folderWith({ ...secrets, ...harmless, ".venv/pyvenv.cfg": "" }));
    expect(pathsOf(workingTree)).toEqual(Object.keys(harmless));
    expect(Object.keys(secrets).filter((path) => workingTree.read(path))).toEqual([]);
  });

  it("are fixtures where they are committed among the tests", () => {
    const fixtures = { "tests/.env": "", "tests/home/.ssh/config": "", "tests/server.key": "" };
    const repo = repositoryWith({ ...fixtures, ".env": "" });
    writeFiles(repo, { "tests/.env.local": "", "tests/home/.ssh/id_rsa": "" });
    expect(pathsOf(targetAt(repo).workingTree)).toEqual(Object.keys(fixtures));
    expect(pathsOf(targetAt(folderWith(fixtures)).workingTree)).toEqual(["tests/server.key"]);
  });

  it.skipIf(lacks("sandbox"))("are not in the sandbox, nor is history, even above a subfolder", async () => {
    const repo = repositoryWith({ "app/a": "shown", neighbour: "shown" });
    writeFiles(repo, { ...secrets, ".venv/pyvenv.cfg": "", ".git/note": "marker", "vendor/.hg/note": "marker" });
    const script = "cd ..; grep -rl marker .; find . -name .git; cat app/a neighbour";
    expect(await outputOf(script, targetAt(join(repo, "app")))).toBe("shownshown");
  });

  it.skipIf(lacks("sandbox"))("are not quoted in answer to a patch that guesses at them", async () => {
    const repo = folderWith({ ".env": "TOKEN=marker\n", "check.sh": "#!/bin/sh\nexit 1" });
    const patch = "--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-guess\n+other\n";
    const result = await verify({ repo, publicTest: "check.sh", patch: Buffer.from(patch) });
    expect(result.verdict).toBe("rejected");
    expect(JSON.stringify(result)).not.toContain("marker");
  });
});

describe("sealed tests", () => {
  const load = (path, repo) => {
    const target = targetAt(repo);
    const { inside, files } = loadSealed(path, target, target.workingTree);
    return [inside, ...summaryOf(files).map(([file]) => file)];
  };

  it("keep their place if they are in the project, and are laid over its root if not", () => {
    const [repo, outside] = [folderWith({ "t/sealed/a.py": "" }), folderWith({ "t/b.py": "" })];
    symlinkSync(join(repo, "t/sealed"), join(outside, "link"));
    expect(load("t/sealed", repo)).toEqual(["t/sealed", "t/sealed/a.py"]);
    expect(load(join(outside, "link"), repo)).toEqual(["t/sealed", "t/sealed/a.py"]);
    expect(load(join(outside, "t"), repo)).toEqual([undefined, "b.py"]);
    expect(load(join(outside, "t/b.py"), repo)).toEqual([undefined, "b.py"]);
  });

  it("must exist, hold something, and not be the whole project", () => {
    const repo = folderWith({ a: "" });
    expect(() => load("missing", repo)).toThrow("does not exist");
    expect(() => load(folderWith(), repo)).toThrow("is an empty folder");
    expect(() => load(repo, repo)).toThrow("holds the whole project");
  });

  it.skipIf(lacks("sandbox"))("leave no bytecode or cache behind in the public run", async () => {
    const repo = repositoryWith({ "t/public.py": "", "t/sealed.py": "" });
    writeFiles(repo, { "t/__pycache__/sealed.pyc": "", ".pytest_cache/v/nodeids": "" });
    const target = targetAt(repo);
    expect(await outputOf("find . -type f", target, target.workingTree.without("t/sealed.py"))).toBe("./t/public.py\n");
  });

  it.skipIf(lacks("sandbox")).each(["app/sealed.sh", "beside/sealed.sh"])(
    "at %s in the repository run, unseen by the public test",
    async (path) => {
      const repo = repositoryWith({ [path]: "#!/bin/sh\nexit 1", "app/check.sh": `#!/bin/sh\ntest ! -e ../${path}` });
      const options = { repo: join(repo, "app"), publicTest: "check.sh", artifact: "check.sh" };
      expect(codesOf(await check({ ...options, sealed: join(repo, path) }))).toEqual(["sealed_test_failed"]);
    },
  );
});
