import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isUrl, parseAddress, withRef } from "../../src/target/remote/address.ts";
import { asListed, checkAllowList, isAllowed } from "../../src/target/remote/allow-list.ts";
import { isPublicAddress } from "../../src/target/remote/public-address.ts";
import { folderWith } from "../support/project.ts";

describe("a git URL", () => {
  it.each([
    ["https://Host.example:443/o/r.git/", "https://host.example/o/r.git", undefined],
    ["https://me:p@ss@host.example/o/r@v1.2", "https://host.example/o/r", "v1.2"],
    ["https://token@host.example/o/r@feature/x#1", "https://host.example/o/r", "feature/x#1"],
    ["https://host.example/@team/r@@scope/pkg@1.0", "https://host.example/@team/r", "@scope/pkg@1.0"],
    ["git@host.example:o/r.git", "git@host.example:o/r.git", undefined],
    ["git@host.example:o/r.git@main", "git@host.example:o/r.git", "main"],
    ["alias:r@release/1.x", "alias:r", "release/1.x"],
    ["ssh://git@host.example:22/o/r@abc1234", "ssh://git@host.example/o/r", "abc1234"],
    ["git+ssh://git@host.example:443/~me/r", "ssh://git@host.example:443/~me/r", undefined],
    ["git://[::1]:9419/r", "git://[::1]:9419/r", undefined],
    ["http://0x7f.1/r", "http://127.0.0.1/r", undefined],
    ["file:///srv/my café@main", "file:///srv/my café", "main"],
  ])("%s is %s at %s", (text, url, ref) => {
    expect(isUrl(text)).toBe(true);
    expect(parseAddress(text)).toMatchObject({ url, ref });
  });

  it.each([
    "ext::sh -c SECRET",
    "ftp://me:SECRET@host.example/r",
    "ssh://-oProxyCommand=SECRET/r",
    "ssh://-SECRET@host.example/r",
    "ssh://me:SECRET@host.example/r",
    "git@host.example:--upload-pack=SECRET",
    "me:SECRET@host.example/o/r",
    "https://host.example/r@--upload-pack=SECRET",
    "https://host.example/r@main:SECRET",
    "https://host.example/r?token=SECRET",
    "https://me:SEC/RET@host.example/r",
    "https://me:SECRET%0a@host.example/r",
    "https://SECRET@host.example",
    "https://host.example/o/%2e%2e/SECRET",
    "file://SECRET/r",
    "https:/me:SECRET@host.example/r",
    "https//me:SECRET@host.example/r",
  ])("%s is refused, and not repeated", (text) => {
    expect(isUrl(text)).toBe(true);
    expect(() => parseAddress(text)).toThrow(/^(?!.*SEC).*no usable git URL/);
  });

  it("is not a folder's name", () => {
    const folder = join(folderWith(), "a:b@c");
    mkdirSync(folder);
    expect([".", "a@b", "./a:b", "C:\\code", folder].filter(isUrl)).toEqual([]);
  });

  it("reads back from its record, which has no password", async () => {
    const piece = fc.constantFrom(..."@:/.%-a1?[] ".split(""), "..", "%40", "host");
    const tail = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(""));
    const start = fc.constantFrom("https://me:SECRET@host/", "ssh://git@host/", "git@host:", "file:///", "git://");
    let read = 0;
    const holds = (text) => {
      let address = {};
      try {
        address = parseAddress(text);
      } catch (error) {
        return expect(error.code).toBe("usage_error");
      }
      read += 1;
      expect(address.url).not.toMatch(/SECRET|^-/);
      expect(parseAddress(withRef(address.url, "abc1234"))).toMatchObject({ url: address.url, ref: "abc1234" });
    };
    await fc.assert(
      fc.property(start, tail, (a, b) => void holds(a + b)),
      { seed: 1, numRuns: 2000 },
    );
    expect(read).toBeGreaterThan(200);
  });
});

describe("the allow-list", () => {
  const allowed = ["https://host.example/acme/app.git", "https://host.example/Team/*", "git@host.example:acme/*"];

  it.each([
    ["https://HOST.example:443/ACME/App/@main", "https://host.example/acme/app.git"],
    ["https://host.example/team/lib.git", "https://host.example/Team/lib.git"],
    ["https://host.example/Team/group/.github", "https://host.example/Team/group/.github"],
    ["git@host.example:acme/x@v1", "git@host.example:acme/x"],
  ])("takes %s, and fetches %s", (url, fetched) => {
    expect(isAllowed(url, allowed)).toBe(true);
    expect(asListed(parseAddress(url), allowed).url).toBe(fetched);
  });

  it.each([
    "https://host.example/acme/app-evil",
    "https://host.example/acme/app/more",
    "https://host.example/Team",
    "https://host.example/Team-evil/x",
    "https://host.example/Team/../other/x",
    "https://host.example/Team/%2e%2e/other/x",
    "https://host.example/Team/%252e%252e/other/x",
    "https://host.example/Team/..;/other/x",
    "https://host.example/Team/x\\..\\..\\other",
    "https://host.example/Team//x",
    "https://host.example.evil.example/Team/x",
    "https://host.example@evil.example/Team/x",
    "https://evil.example/host.example/Team/x",
    "https://hоst.example/Team/x",
    "https://me:token@host.example/Team/x",
    "https://host.example:8443/Team/x",
    "http://host.example/Team/x",
    "root@host.example:acme/x",
    "/srv/Team/x",
  ])("refuses %s", (url) => expect(isAllowed(url, allowed)).toBe(false));

  it.each(["*", "https://*/x", "https://host.example/acme*", "https://host.example/*/x", "https://host.example/x@v1"])(
    "has no entry such as %s",
    (entry) => expect(() => checkAllowList([allowed[0], entry])).toThrow(/Entry 2 /),
  );
});

it("tells public addresses from the rest", () => {
  const inner = `127.0.0.1 0.0.0.0 10.1.2.3 172.31.255.255 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fd00::1 ff02::1 ::ffff:127.0.0.1 ::ffff:a00:1 64:ff9b::a00:1 2002:7f00:1:: localhost`;
  const outer = ["1.2.3.4", "172.32.0.1", "100.128.0.1", "223.255.255.255", "2600::1", "2a00:1::1"];
  expect([...inner.split(/\s+/), ...outer].filter(isPublicAddress)).toEqual(outer);
});
