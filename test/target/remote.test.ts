import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { likelyVersion } from "../../src/environment/install/python/version.ts";
import { check, repair, replayReceipt, verify } from "../../src/index.ts";
import { stateFolder } from "../../src/support/places.ts";
import { parseAddress } from "../../src/target/remote/address.ts";
import { fetchRepository } from "../../src/target/remote/fetch.ts";
import { defaultDownloadLimits, Transfer } from "../../src/target/remote/transfer.ts";
import { broken, calc, publicTest, read, right, runFiles } from "../operations/calc.ts";
import { processesWith } from "../sandbox/jobs.ts";
import { startCli } from "../support/cli.ts";
import { serveOverGit, serveOverHttp } from "../support/git-server.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, git, patchFor, readRunFile, repositoryWith, writeFiles } from "../support/project.ts";
import { targetAt } from "./helpers.ts";

beforeEach(() => void vi.stubEnv("XDG_STATE_HOME", folderWith()));
afterEach(() => void vi.unstubAllEnvs());

async function fetched(url, request = {}) {
  const found = await fetchRepository(parseAddress(url), { ...defaultDownloadLimits, runsCode: true, ...request });
  onTestFinished(found.release);
  return found;
}

function commit(repository, files) {
  writeFiles(repository, files);
  git(repository, "add", "-A");
  git(repository, "commit", "-qm", "change");
  return git(repository, "rev-parse", "HEAD");
}

const shelved = () => readdirSync(join(stateFolder(), "checkouts"));
const useSettings = (text) => vi.stubEnv("GIT_CONFIG_GLOBAL", join(folderWith({ settings: text }), "settings"));
const demanding = (secret) => (request, response) =>
  request.headers.authorization !== `Basic ${btoa(secret)}` &&
  response.writeHead(401, { "WWW-Authenticate": "Basic" }).end();

describe("fetching", () => {
  it("pins a branch, a tag or a commit, and takes one commit where it can", async () => {
    const source = repositoryWith(calc);
    const [old, tagged] = [commit(source, { a: "1" }), commit(source, { a: "2" })];
    git(source, "tag", "-am", "release", "pkg@1.0");
    git(source, "branch", "fix/sum", "HEAD~2");
    const tip = commit(source, { a: "3" });
    const { url } = await serveOverHttp(source);
    const branch = git(source, "rev-parse", "fix/sum");
    for (const [ref, id] of Object.entries({ "": tip, "@pkg@1.0": tagged, "@fix/sum": branch, [`@${old}`]: old })) {
      const { folder, origin } = await fetched(url + ref);
      expect([origin.commit, git(folder, "rev-list", "HEAD")]).toEqual([id, id]);
    }
    expect(read((await fetched(`${url}@${old.slice(0, 8)}`)).folder, "a")).toBe("1");
    await expect(fetched(`${url}@mian`)).rejects.toThrow('Did you mean "main"?');
    await expect(fetched(`${url}@${"1".repeat(40)}`)).rejects.toThrow("has no commit 1111");

    useSettings("[protocol]\nversion = 0");
    expect((await fetched(`${url}.git@${old}`)).origin.commit).toBe(old);
  });

  it("knows the latest release, for a build that would ask git", async () => {
    const source = repositoryWith(calc);
    for (const tag of ["v0.9.0", "1.9.0", "v1.10.0", "2.0.0rc1", "nightly"]) git(source, "tag", tag);
    commit(source, { a: "1" });
    const target = targetAt((await fetched(`file://${source}`)).folder);
    expect(likelyVersion(target, target.workingTree)).toBe("1.10.0");
  });

  it("speaks git, ssh and file too", async () => {
    const source = repositoryWith(calc);
    // Stands in for the login: it runs here what git asks the host to run.
    vi.stubEnv("GIT_SSH_COMMAND", `sh ${join(folderWith({ ssh: 'for last; do :; done; eval "$last"' }), "ssh")}`);
    vi.stubEnv("GIT_SSH_VARIANT", "simple");
    const urls = [
      await serveOverGit(source),
      `file://${source}`,
      `git@localhost:${source}`,
      `ssh://localhost${source}`,
    ];
    for (const url of urls) expect(read((await fetched(`${url}@main`)).folder, "calc.sh")).toBe(broken);
  });

  it("goes as deep as the base needs", async () => {
    const source = repositoryWith(calc);
    const fork = git(source, "rev-parse", "HEAD");
    let tip = fork;
    for (let made = 0; made < 70; made += 1) tip = git(source, "commit-tree", "-m", "on", "-p", tip, "HEAD^{tree}");
    git(source, "branch", "long", tip);
    const main = commit(source, { a: "1" });
    const { folder, origin } = await fetched(`file://${source}@long`, { base: "origin/main" });
    expect([origin.base, git(folder, "merge-base", main, "HEAD")]).toEqual([main, fork]);
    expect((await fetched(`file://${source}@long`, { base: "HEAD~70" })).origin.base).toBe(fork);
  });

  it("runs no hook, template, filter or monitor", async () => {
    const source = repositoryWith({ ".gitattributes": "* filter=lfs ident\n", a: "$Id$\n" });
    const tools = folderWith({ "hooks/post-checkout": '#!/bin/sh\ntouch "$(dirname "$0")/../ran"\n' });
    const hook = join(tools, "hooks/post-checkout");
    chmodSync(hook, 0o755);
    useSettings(
      `[core]\nhooksPath=${tools}/hooks\nfsmonitor=${hook}\n[init]\ntemplateDir=${tools}\n[filter "lfs"]\nsmudge=${hook}\nclean=${hook}`,
    );
    await fetched(`file://${source}`);
    const { folder } = await fetched(`file://${source}`);
    expect(read(folder, "a")).toBe("$Id$\n");
    expect([join(tools, "ran"), join(folder, ".git/hooks")].filter(existsSync)).toEqual([]);
  });

  it("stops a download at the limit of size, though the server has more to send", async () => {
    const source = repositoryWith({ noise: randomBytes(600_000) });
    const { url } = await serveOverHttp(source, (_, response) => {
      const end = response.end.bind(response);
      response.end = (body) => (body.length > 500_000 ? response.write(body.subarray(0, 500_000)) : end(body));
    });
    await expect(fetched(url, { maxDownloadBytes: 100_000 })).rejects.toMatchObject({ code: "input_too_large" });
    expect(shelved()).toEqual([]);
  });

  it("refuses a small pack of large files, and a caller cannot raise a server's limit", async () => {
    const url = `file://${repositoryWith({ zeros: Buffer.alloc(600_000) })}`;
    const restriction = { allowed: [url], maxDownloadBytes: 100_000 };
    await expect(fetched(url, { restriction })).rejects.toThrow("over the limit of 100000 bytes");
  });

  it("gives up on a silent server, and at once if it is cancelled", async () => {
    const cancel = new AbortController();
    const { url } = await serveOverHttp(undefined, ({ url: path }) => !path.includes("cancel") || !cancel.abort());
    await expect(fetched(url, { downloadTimeout: 0.3 })).rejects.toThrow("--download-timeout");
    expect(codesOf(await check({ repo: `${url}/cancel` }, { signal: cancel.signal }))).toEqual(["cancelled"]);
    expect(shelved()).toEqual([]);
  });

  it("leaves no git running after kill -9", async () => {
    const { url, requests } = await serveOverHttp(undefined, () => true);
    const { child, done } = startCli(["check", url], { env: { TMPDIR: folderWith() } });
    await expect.poll(() => requests.length, { timeout: 60_000 }).toBe(1);
    child.kill("SIGKILL");
    await done;
    await expect.poll(() => processesWith(url), { timeout: 60_000 }).toEqual([]);
  });

  it("asks nobody for a password, and sends none along a redirect", async () => {
    const source = repositoryWith(calc);
    const tools = folderWith({ ask: "#!/bin/sh\necho me\n" });
    chmodSync(join(tools, "ask"), 0o755);
    useSettings(`[core]\naskPass=${tools}/ask`);
    const locked = await serveOverHttp(source, demanding("me:me"));
    const moved = await serveOverHttp(source, ({ url }, response) =>
      response.writeHead(302, { location: `http://${locked.host}${url}` }).end(),
    );
    for (const url of [locked.url, moved.url.replace("//", "//me:me@")])
      await expect(fetched(url)).rejects.toThrow("A private repository needs");
    expect(locked.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  });
});

describe("kept checkouts", () => {
  it("are shared by runs at the same time, need no server again, and are replaced once touched", async () => {
    const { url, requests } = await serveOverHttp(repositoryWith(calc));
    const [first, second] = await Promise.all([fetched(url), fetched(url)]);
    const asked = requests.length;
    const third = await fetched(`${url}@${first.origin.commit}`);
    expect([second.folder, third.folder, requests.length]).toEqual([first.folder, first.folder, asked]);

    writeFiles(first.folder, { "calc.sh": right });
    const apart = await fetched(url);
    expect([read(apart.folder, "calc.sh"), read(first.folder, "calc.sh")]).toEqual([broken, right]);
    for (const run of [first, second, third, apart]) run.release();
    expect((await fetched(url)).folder).toBe(apart.folder);
    expect([existsSync(first.folder), shelved().length]).toEqual([false, 2]);
  });
});

describe("under a server's restriction", () => {
  it("reaches nothing that is not listed", async () => {
    const source = repositoryWith(calc);
    const { url, host, requests } = await serveOverHttp(source);
    const restriction = { allowed: [`http://${host}/other/*`] };
    const refusals = [
      [url, true, "not on this server's allow-list"],
      [url, false, "no public address"],
      [url.replace("127.0.0.1", "localhost"), false, "no public address"],
      [url.replace("127.0.0.1", "2130706433"), false, "no public address"],
      [`http://me:pw@${host}/other/x`, false, "no credentials"],
      [`file://${source}`, false, "only over https or http"],
      [`ssh://${host}/x`, false, "only over https or http"],
    ];
    for (const [given, runsCode, why] of refusals)
      await expect(fetched(given, { restriction, runsCode })).rejects.toThrow(why);
    expect(codesOf(await check({ repo: url }, { remotes: restriction }))).toEqual(["repository_not_allowed"]);
    await expect(check({ repo: url, remotes: { allowed: [url] } })).rejects.toThrow("Bad option");
    expect(requests).toEqual([]);
  });

  it("uses the entry's credentials, and follows no redirect", async () => {
    const source = repositoryWith(calc);
    const real = await serveOverHttp(source, demanding("op:token"));
    const moved = await serveOverHttp(source, ({ url }, response) =>
      response.writeHead(301, { location: `http://${real.host}${url}` }).end(),
    );
    useSettings(`[http "http://${moved.host}"]\nfollowRedirects = true`);
    const restriction = { allowed: [moved.url, `http://op:token@${real.host}/owner/*`] };
    await expect(fetched(moved.url, { restriction })).rejects.toThrow("follows no redirect");
    expect(real.requests).toEqual([]);
    expect((await fetched(real.url, { restriction })).origin.url).toBe(real.url);
  });

  it("holds git to the address that was checked, and shows a stranger none of the user's credentials", async () => {
    const { host, requests } = await serveOverHttp(repositoryWith(calc), demanding("me:pw"));
    useSettings(`[http]\nextraHeader = Authorization: Basic ${btoa("me:pw")}`);
    vi.stubEnv("HOME", folderWith({ ".netrc": "default login me password pw\n" }));
    const named = host.replace("127.0.0.1", "checked.invalid");
    const address = parseAddress(`http://${named}/owner/calc`);
    const access = { address, followsRedirects: false, stranger: { resolved: `${named}:127.0.0.1` } };
    const transfer = new Transfer(access, folderWith(), defaultDownloadLimits);
    await expect(transfer.run(["ls-remote", address.url])).rejects.toThrow("could not read Username");
    expect(requests.map(({ headers }) => [headers.host, headers.authorization])).toEqual([[named, undefined]]);
  });
});

describe.skipIf(lacks("sandbox"))("a URL as the project", () => {
  const everything = (result) => JSON.stringify(result) + runFiles.map((name) => read(result.out, name)).join();

  it("is verified and replayed, and no record has its password", async () => {
    const source = repositoryWith(calc);
    const head = git(source, "rev-parse", "HEAD");
    const { url } = await serveOverHttp(source, demanding("me:hunter/2"));
    useSettings(`[credential]\nhelper = store --file ${source}/stored`);
    const events = [];
    const options = { publicTest, patch: patchFor(source, { "calc.sh": right }), targetCommit: head };
    const as = (password) => `${url.replace("//", `//me:${password}@`)}@main`;
    const refused = await verify({ ...options, repo: as("hunter3") });
    const result = await verify({ ...options, repo: as("hunter%2F2") }, { onEvent: (event) => events.push(event) });
    expect(codesOf(refused)).toEqual(["target_unusable"]);
    expect(result).toMatchObject({ verdict: "verified", root: null, origin: { url, commit: head } });
    expect(everything(result) + everything(refused) + JSON.stringify(events)).not.toContain("hunter");
    expect(existsSync(join(source, "stored"))).toBe(false);
    expect(readRunFile(result, "receipt.json")).toMatchObject({
      ...{ target_url: url, target_ref: "main", base_commit: head },
      replay: { repo: `${url}@${head}`, publicTest },
    });
    expect(read(result.out, "receipt.json")).not.toContain("checkouts");

    commit(source, { "calc.sh": right });
    expect((await replayReceipt({ dir: result.out })).matches).toBe(true);
    expect((await replayReceipt({ dir: result.out, repo: as("hunter%2F2") })).matches).toBe(true);
    expect(codesOf(await verify({ ...options, repo: as("hunter%2F2") }))).toEqual(["target_mismatch"]);
    await expect(repair({ repo: url, apply: true })).rejects.toThrow("--apply needs a folder");
  });

  it("has its branch judged against --base, less submodules and links that lead outside", async () => {
    const source = repositoryWith({ ...calc, "check.sh": `test -L inner || exit 1\n${calc["check.sh"]}` });
    symlinkSync("calc.sh", join(source, "inner"));
    symlinkSync(folderWith({ "package.json": "{}" }), join(source, "outer"));
    git(source, "clone", "-q", source, "vendor");
    const fork = commit(source, {});
    git(source, "checkout", "-qb", "fix");
    commit(source, { "calc.sh": right });
    git(source, "checkout", "-q", "main");
    commit(source, { later: "1" });
    const result = await verify({ repo: `file://${source}@fix`, base: "main", publicTest });
    expect([result.verdict, result.candidates[0].paths]).toEqual(["verified", ["calc.sh"]]);
    expect(readRunFile(result, "receipt.json").base_commit).toBe(fork);
    expect(result.notes.join()).toMatch(/not fetched: vendor\..*left out: outer\./);
  });
});
