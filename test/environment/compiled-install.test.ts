import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { check } from "../../src/index.ts";
import { sha256 } from "../../src/support/digest.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, repositoryWith } from "../support/project.ts";

const archiveOf = (format, prefix, files) =>
  execFileSync("git", [
    "-C",
    repositoryWith(files),
    "archive",
    `--format=${format}`,
    `--prefix=${prefix}/`,
    "HEAD^{tree}",
  ]);

/** A registry on loopback. `pages` is given its address. */
async function registry(pages) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    const page = pages(address)[request.url];
    response.writeHead(page === undefined ? 404 : 200).end(page);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => void server.close());
  vi.stubEnv("XDG_CACHE_HOME", folderWith());
  return { address, asked };
}

afterEach(() => void vi.unstubAllEnvs());

describe("installing", () => {
  it.skipIf(lacks("sandbox", "go"))("Go modules fills in go.sum, and a second run downloads nothing", async () => {
    const manifest = "module example.test/seven\n";
    const zip = archiveOf("zip", "example.test/seven@v1.0.0", {
      "go.mod": manifest,
      "a.go": "package seven\nconst N = 7\n",
    });
    const page = "/example.test/seven/@v/v1.0.0";
    const { address, asked } = await registry(() => ({
      [`${page}.info`]: '{"Version":"v1.0.0"}',
      [`${page}.mod`]: manifest,
      [`${page}.zip`]: zip,
    }));
    vi.stubEnv("GOPROXY", address);
    vi.stubEnv("GOSUMDB", "off");
    const repo = folderWith({
      "go.mod": "module a\ngo 1.18\nrequire example.test/seven v1.0.0\n",
      "a_test.go":
        'package a\nimport ("testing"; "example.test/seven")\nfunc TestA(t *testing.T) { if seven.N != 7 { t.Fail() } }\n',
    });
    expect((await check({ repo, install: true })).reasons).toMatchObject([{ code: "tests_pass" }]);
    expect(asked.splice(0)).toContain(`${page}.zip`);
    expect((await check({ repo, install: true })).reasons).toMatchObject([{ code: "tests_pass" }]);
    expect(asked).toEqual([]);
  });

  it.skipIf(lacks("sandbox", "cargo"))("crates goes by the user's mirror, whose token no build can read", async () => {
    const manifest = (name) =>
      `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ndoctest = false\n`;
    const crate = archiveOf("tar.gz", "seven-1.0.0", {
      "Cargo.toml": manifest("seven"),
      "src/lib.rs": "pub const N: u8 = 7;",
    });
    const { address } = await registry((own) => ({
      "/config.json": JSON.stringify({ dl: `${own}/crate` }),
      // Only the newest that suits the Rust that is here can be downloaded.
      "/se/ve/seven": Object.entries({ "0.9.0": "1.50", "1.0.0": "1.70", "1.1.0": "1.999" })
        .map(([vers, rust_version]) => ({
          name: "seven",
          vers,
          rust_version,
          deps: [],
          features: {},
          cksum: sha256(crate),
        }))
        .map((entry) => JSON.stringify(entry))
        .join("\n"),
      "/crate/seven/1.0.0/download": crate,
    }));
    const home = folderWith({
      "config.toml": `[source.crates-io]\nreplace-with = "mirror"\n[registries.mirror]\nindex = "sparse+${address}/"\ntoken = "made-up-token"\n`,
    });
    vi.stubEnv("CARGO_HOME", home);
    const repo = folderWith({
      "Cargo.toml": `${manifest("a").replace("edition", 'rust-version = "1.60"\nedition')}[dependencies]\nseven = ">=0.9"\n`,
      "src/lib.rs": `#[test] fn a() {
        assert_eq!(seven::N, 7);
        assert!(std::fs::read("${home}/config.toml").is_err());
        assert!(!include_str!(concat!(env!("HOME"), "/.cargo/config.toml")).contains("token"));
      }`,
    });
    expect((await check({ repo, install: true })).reasons).toMatchObject([{ code: "tests_pass" }]);
  });
});
