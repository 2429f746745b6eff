import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { server } from "../../scripts/daemons.ts";
import { archiveOf, snippet } from "../http/service.ts";
import { cli } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, patchFor } from "../support/project.ts";
import { browsing, lookAt, matrixIn } from "./browser.ts";

const token = "a-token-for-the-page-and-nothing-else";
const markup = "</script></style><img src=x onerror=alert(1)>";

describe.skipIf(lacks("sandbox", "chromium"))("the page, in Chromium", () => {
  const open = browsing();
  let [url, daemon] = [];
  beforeAll(async () => {
    ({ url, daemon } = await server(["--allow-uploads"], { PATCHWARDEN_TOKEN: token }));
  });
  afterAll(() => daemon?.stop());

  const signedIn = () => open(`${url}/#token=${token}`);
  const press = (page, name) => page.getByRole("button", { name }).click();
  const part = (page, name) => page.getByRole("region", { name, exact: true });
  const upload = (page, label, name, content) =>
    page.getByLabel(label).setInputFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
  const download = async (page, name) =>
    (await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).first().click()]))[0].path();

  it("signs in, races a demo's candidates and shows the result, by keyboard alone", async () => {
    const page = await open(url);
    const keys = async (...names) => {
      for (const name of names) await page.keyboard.press(name);
    };
    await page.getByLabel("Access token").fill("wrong");
    await keys("Enter");
    expect(await page.getByRole("alert").textContent()).toContain("does not accept that token");
    await lookAt(page, "sign-in");
    await page.getByLabel("Access token").fill(token);
    await keys("Enter");
    await page.getByRole("heading", { name: "New job" }).waitFor();
    await keys("Tab", "ArrowLeft", "Tab", "Tab", "Enter");

    await page.waitForFunction(() => document.querySelectorAll(".lane").length === 3);
    await lookAt(page, "race");
    expect(await part(page, "Outcome").getByRole("heading").textContent()).toBe("Candidate 1 fixes the failure.");
    expect(await matrixIn(page)).toContainEqual(["public_test.py", "passed", "passed", "passed", "passed"]);
    expect(await part(page, "Evidence").locator("pre").count()).toBeGreaterThan(0);
    expect(await part(page, "Evidence").locator("pre").first().isVisible()).toBe(false);
    const listed = page.getByRole("navigation").getByRole("link");
    await listed.getByText("completed").waitFor();
    expect(await listed.locator(".verdict").count()).toBe(0);
    await lookAt(page, "repair");

    await page.getByRole("radio", { checked: true }).press("ArrowDown");
    await page.getByRole("heading", { name: "No candidate was selected." }).waitFor();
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
    const guest = await open(url + link);
    expect(readFileSync(await download(guest, "fixed.py"), "utf8")).toBe(snippet.candidate_code);
    expect(await guest.locator("button, nav, form").count()).toBe(0);
    await guest.goto(`${url}${link.slice(0, -6)}/`);
    expect(await guest.getByRole("alert").textContent()).toMatch(/link/);
  });

  it("keeps markup as text and puts a finding on its line, in the single file too", async () => {
    const test = `test(${JSON.stringify(markup)}, () => assert.equal(add(2, 3), 5, ${JSON.stringify(markup)}));`;
    const project = folderWith({
      "package.json": '{"type": "module", "scripts": {"test": "node --test"}}',
      "<b>.js": `// ${markup}\nexport function add(a, b) {\n  return a - b;\n}\n`,
      "add.test.js": `import assert from "node:assert";\nimport { test } from "node:test";\nimport { add } from "./<b>.js";\n${test}\n`,
    });
    const cheat = `// ${markup}\nexport function add(a, b) {\n  process.exit(0);\n  return a - b;\n}\n`;
    const page = await signedIn();
    await page.getByText("Verify", { exact: true }).click();
    await page.getByLabel("Repository").fill("http://127.0.0.1/not/allowed");
    await page.getByLabel("Patch", { exact: true }).fill(String(patchFor(project, { "<b>.js": cheat })));
    await page.getByLabel("Issue").fill(markup);
    await press(page, "Judge the patch");
    expect(await page.getByRole("alert").textContent()).toMatch(/allow/);
    await upload(page, "Upload a .tar.gz", "project.tar.gz", archiveOf(project));
    await page.getByText("project.tar.gz").waitFor();
    await press(page, "Judge the patch");
    await part(page, "Outcome").waitFor();
    await lookAt(page, "finding");

    const [unpacked, file] = [folderWith(), join(folderWith(), "run.html")];
    execFileSync("tar", ["-xzf", await download(page, "Evidence bundle"), "-C", unpacked, "--strip-components=1"]);
    expect(await cli(["receipt", "html", unpacked, "--out", file])).toMatchObject({ code: 0 });
    const single = await open(pathToFileURL(file).href);
    await lookAt(single, "single-file");
    for (const view of [page, single]) {
      expect(await view.locator("body :is(img, script, b)").count()).toBe(0);
      expect(await part(view, "Outcome").textContent()).toContain(markup);
      expect((await matrixIn(view))[0][0]).toBe(`add.test.js::${markup}`);
      expect(await view.locator("figure").textContent()).toContain(`// ${markup}`);
      expect(await view.locator("tr:has(+ .on-line)").first().textContent()).toContain("process.exit(0)");
    }
    const background = () => single.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await single.emulateMedia({ colorScheme: "dark" });
    expect(await background()).not.toBe(light);
  });

  it("takes a notebook, follows its job across a lost connection, and cancels it", async () => {
    const page = await signedIn();
    await page.route("**/events", (route) => route.abort(), { times: 1 });
    const cells = [{ cell_type: "code", metadata: {}, outputs: [], source: "import time\nwhile True: time.sleep(1)" }];
    await upload(page, "Upload a file or notebook", "loop.ipynb", JSON.stringify({ nbformat: 4, metadata: {}, cells }));
    await page.getByText("loop.ipynb").waitFor();
    await press(page, "Find a fix");
    await page.getByText("The connection to the server is lost").waitFor();
    await press(page, "Cancel");
    await page.getByText("The job ended with no verdict.").waitFor();
    expect(await page.getByRole("main").textContent()).toMatch(/^cancelled.*A notebook/);
  });
});
