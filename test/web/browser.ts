import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { once } from "../../src/support/collections.ts";
import { parts } from "../support/parts.ts";

const sizes = { desktop: { width: 1280, height: 860 }, phone: { width: 375, height: 740 } };

/** One browser for the file that calls this. A page fails its test on any script error or breach of its CSP. */
export function browsing() {
  let browser = null;
  const launch = once(async () => {
    browser = await chromium.launch({ executablePath: parts.chromium, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser?.close());
  return async (url) => {
    await launch();
    const page = await browser.newPage({ viewport: sizes.desktop, reducedMotion: "reduce" });
    page.setDefaultTimeout(20_000);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** Checks that the page fits a phone, and saves screenshots if they are asked for. */
export async function lookAt(page, name) {
  const folder = process.env.PATCHWARDEN_SCREENSHOTS;
  const save = async (colorScheme, suffix) => {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(folder, `${name}-${suffix}.png`), fullPage: true });
  };
  if (folder) for (const scheme of ["dark", "light"]) await save(scheme, scheme);
  await page.setViewportSize(sizes.phone);
  if (folder) await save("light", "phone");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(sizes.phone.width);
  await page.setViewportSize(sizes.desktop);
}

/** The matrix as a reader hears it: a list of cells for each row. */
export function matrixIn(page) {
  return page
    .getByRole("region", { name: "Results by test", exact: true })
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
}
