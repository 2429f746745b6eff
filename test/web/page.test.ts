import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { server } from "../../scripts/daemons.ts";
import { archiveOf, clientOf, snippet } from "../http/service.ts";
import { proposal } from "../operations/calc.ts";
import { cli } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, writeFiles } from "../support/project.ts";
import { controls, markup, projectWith, sourceFile, sourceOf, words } from "../text/project.ts";
import { browsing, lookAt, matrixIn } from "./browser.ts";

const token = "a-token-for-the-page-and-nothing-else";
/** One call that takes no steps, so only the clock would end it. */
const endless = "sum(range(10 ** 12))";

describe.skipIf(lacks("sandbox", "chromium"))("the page, in Chromium", () => {
  const open = browsing();
  // The state folder is removed with the file's last test.
  const proposals = join(process.env.XDG_STATE_HOME, "proposals");
  let [url, daemon] = [];
  beforeAll(async () => {
    for (const [at, body] of ["process.exit(0)", "return a * b", "return a + b"].entries())
      writeFiles(proposals, { [`${at}.json`]: proposal({ [sourceFile]: sourceOf(body) }) });
    const flags = [
      "--allow-uploads",
      "--proposals",
      proposals,
      "--samples",
      "3",
      "--job-workers",
      "1",
      "--snippet-timeout",
      "600",
    ];
    ({ url, daemon } = await server(flags, { PATCHWARDEN_TOKEN: token }));
  });
  afterAll(() => daemon?.stop());

  const signedIn = () => open(`${url}/#token=${token}`);
  const press = (page, name) => page.getByRole("button", { name }).click();
  const part = (page, name) => page.getByRole("region", { name, exact: true });
  const upload = (page, label, name, content) =>
    page.getByLabel(label).setInputFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
  const download = async (page, name) =>
    (await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).first().click()]))[0].path();

  it("signs in, races a repair's candidates and keeps a project's text as text, in the single file and the log too", async () => {
    const page = await open(url);
    await page.getByLabel("Access token").fill("wrong");
    await page.keyboard.press("Enter");
    expect(await page.getByRole("alert").textContent()).toContain("does not accept that token");
    await page.getByLabel("Access token").fill(token);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "New job" }).waitFor();

    // By keyboard alone: to the kinds of job, on to Repair, and past the upload to the repository.
    for (const key of ["Tab", "ArrowRight"]) await page.keyboard.press(key);
    await page.getByLabel("Repository").waitFor();
    for (const key of ["Tab", "Tab"]) await page.keyboard.press(key);
    await page.keyboard.insertText("http://127.0.0.1/not/allowed");
    await page.keyboard.press("Enter");
    expect(await page.getByRole("alert").textContent()).toMatch(/allow/);
    await page.getByLabel("Issue").fill(words);
    await upload(page, "Upload a .tar.gz", "project.tar.gz", archiveOf(folderWith(projectWith("return a - b"))));
    await page.getByText("project.tar.gz").waitFor();

    // The job waits behind another until the page follows it, and its end is held back until the race has been seen.
    const [api, seen] = [clientOf(url, token), Promise.withResolvers()];
    const { job: other } = await api.post("/v1/snippet", { original_code: endless });
    await page.route("**/events", async (route) => {
      if (route.request().headers()["last-event-id"]) return await seen.promise.then(() => route.continue());
      await api.post(`/v1/jobs/${other.job_id}/cancel`);
      const events = await (await route.fetch({ timeout: 0 })).text();
      await route.fulfill({ body: events.replace(/^event: end.*/ms, "") });
    });
    await press(page, "Find a fix");
    await page.locator(".lane .verdict").nth(2).waitFor();
    await lookAt(page, "race");
    seen.resolve();
    await page.getByRole("navigation").locator(".verdict", { hasText: "verified" }).waitFor();

    const [unpacked, file] = [folderWith(), join(folderWith(), "run.html")];
    execFileSync("tar", ["-xzf", await download(page, "Evidence bundle"), "-C", unpacked, "--strip-components=1"]);
    expect(await cli(["receipt", "html", unpacked, "--out", file])).toMatchObject({ code: 0 });
    for (const name of ["repair", "single-file"]) {
      if (name === "single-file") await page.goto(pathToFileURL(file).href);
      expect(await part(page, "Outcome").getByRole("heading").textContent()).toBe("Candidate 2 fixes the failure.");
      expect(await part(page, "Outcome").textContent()).toContain(markup);
      expect(await part(page, "The fix").textContent()).toContain("return a + b");
      expect(await matrixIn(page)).toEqual([[expect.stringContaining(markup), "failed", "passed", "failed", "failed"]]);
      expect(await page.locator("tr:has(+ .on-line)").first().textContent()).toContain("process.exit(0)");
      const log = part(page, "Evidence").locator("pre").first();
      expect([await log.textContent(), await log.isVisible()]).toEqual([expect.stringContaining(markup), false]);
      expect(await page.locator("body :is(img, script, style, b, a[href*=invalid])").count()).toBe(0);
      expect((await page.title()) + (await page.locator("body").textContent())).not.toMatch(controls);
      await lookAt(page, name);
    }
    const odd = await fetch(`${url}/r/${encodeURIComponent(words)}/view.json`);
    const metrics = await fetch(`${url}/metrics`, { headers: { Authorization: `Bearer ${token}` } });
    expect([odd.status, metrics.status]).toEqual([404, 200]);
    expect([...odd.headers, await metrics.text(), daemon.output].join()).not.toMatch(/onerror|add-mask/);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).not.toBe(light);
  });

  it("judges a snippet, and opens it read-only for somebody with no token", async () => {
    const page = await signedIn();
    await page.getByLabel("Python that fails").fill(snippet.original_code);
    expect(page.url()).toBe(`${url}/`);
    await page.getByLabel("Input").fill("4");
    await page.getByLabel("Expected output").fill("8");
    await page.getByText("a fix of your own").click();
    await upload(page, "Upload the fix", "fix.py", [0xff]);
    expect(await page.getByRole("alert").textContent()).toContain("not text in UTF-8");
    await upload(page, "Upload the fix", "fix.py", snippet.candidate_code);
    await page.getByRole("button", { name: "Judge my fix" }).waitFor();
    await lookAt(page, "form");
    await press(page, "Judge my fix");
    expect(await part(page, "Outcome").textContent()).toMatch(/verified.*Nothing is called tow.*S2/);
    expect(await page.locator("mark").allTextContents()).toEqual(["tow", "2"]);
    await lookAt(page, "snippet");

    const link = await page.getByRole("link", { name: "Read-only link" }).getAttribute("href");
    await press(page, "Sign out");
    await page.goto(url + link);
    expect(readFileSync(await download(page, "fixed.py"), "utf8")).toBe(snippet.candidate_code);
    expect(await page.locator("button, nav, form").count()).toBe(0);
    await page.goto(`${url}${link.slice(0, -6)}/`);
    expect(await page.getByRole("alert").textContent()).toMatch(/link/);
  });

  it("takes a notebook, follows its job across a lost connection, and cancels it", async () => {
    const page = await signedIn();
    await page.route("**/events", (route) => route.abort());
    const cells = [{ cell_type: "code", metadata: {}, outputs: [], source: endless }];
    await upload(page, "Upload a file or notebook", "loop.ipynb", JSON.stringify({ nbformat: 4, metadata: {}, cells }));
    await page.getByText("loop.ipynb").waitFor();
    await press(page, "Find a fix");
    await page.getByText("The connection to the server is lost").waitFor();
    await page.unroute("**/events");
    await press(page, "Cancel");
    await page.getByText("The job ended with no verdict.").waitFor();
    expect(await page.getByRole("main").textContent()).toMatch(/^cancelled.*A notebook/);
    expect(await page.locator("main .verdict").count()).toBe(0);
  });
});
