import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";
import { parts } from "../support/parts.ts";
import { writeFiles } from "../support/project.ts";

export const token = "s3cret-registry-token";

function archive(files, command) {
  const folder = mkdtempSync(join(tmpdir(), "pw-package-"));
  writeFiles(join(folder, "in"), files);
  execFileSync(command[0], [...command.slice(1), "../out", ...readdirSync(join(folder, "in"))], {
    cwd: join(folder, "in"),
  });
  const bytes = readFileSync(join(folder, "out"));
  rmSync(folder, { recursive: true });
  return bytes;
}

const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

export function wheel(name, version, files) {
  const info = below(`${name}-${version}.dist-info`, {
    METADATA: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
    WHEEL: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    RECORD: "",
  });
  const zip = [join(parts.installers, "bin/python"), "-IS", "-m", "zipfile", "-c"];
  return { name, file: `${name}-${version}-py3-none-any.whl`, bytes: archive({ ...files, ...info }, zip) };
}

export function sdist(name, version, files) {
  return {
    name,
    file: `${name}-${version}.tar.gz`,
    bytes: archive(below(`${name}-${version}`, files), ["tar", "czf"]),
  };
}

export function tarball(name, version, files, fields = {}) {
  const manifest = { name, version, ...fields };
  const bytes = archive(below("package", { ...files, "package.json": JSON.stringify(manifest) }), ["tar", "czf"]);
  return { name, manifest, file: `${name}-${version}.tgz`, bytes };
}

function realPackages() {
  const folder = join(parts.installers, "served");
  return readdirSync(folder).map((file) => {
    const [name, version] = file.replace(".tgz", "").split("-");
    return {
      name,
      file,
      bytes: readFileSync(join(folder, file)),
      manifest: file.endsWith(".tgz") && { name, version },
    };
  });
}

/** A Python index and an npm registry on loopback, which want a token. They are the user's own for this file's tests. */
export function useRegistry(made) {
  const registry = { requests: [], url: "", home: "" };
  let packages = [];
  const server = createServer(({ url, headers }, response) => {
    registry.requests.push(url);
    if (![`Bearer ${token}`, `Basic ${btoa(`user:${token}`)}`].includes(headers.authorization))
      return response.writeHead(401).end();
    const file = packages.find((one) => url.endsWith(`/${one.file}`));
    if (file) return response.writeHead(200, { "content-length": file.bytes.length }).end(file.bytes);
    const own = packages.filter(({ name, manifest }) => url === (manifest ? `/${name}` : `/simple/${name}/`));
    if (own.length === 0) return response.writeHead(404).end("{}");
    const digest = (kind, { bytes }, form) => createHash(kind).update(bytes).digest(form);
    if (url.startsWith("/simple/")) {
      const links = own.map(
        (one) => `<a href="/files/${one.file}#sha256=${digest("sha256", one, "hex")}">${one.file}</a>`,
      );
      return response.writeHead(200, { "content-type": "text/html" }).end(links.join("\n"));
    }
    const versions = own.map((one) => {
      const dist = {
        tarball: `${registry.url}/${one.name}/-/${one.file}`,
        integrity: `sha512-${digest("sha512", one, "base64")}`,
        shasum: digest("sha1", one, "hex"),
      };
      return [one.manifest.version, { ...one.manifest, dist }];
    });
    const document = {
      name: own[0].name,
      "dist-tags": { latest: versions.at(-1)[0] },
      versions: Object.fromEntries(versions),
    };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(document));
  });

  beforeAll(async () => {
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const host = `127.0.0.1:${server.address().port}`;
    Object.assign(registry, { url: `http://${host}`, home: mkdtempSync(join(tmpdir(), "pw-user-")) });
    packages = [...realPackages(), ...made()];
    writeFiles(registry.home, {
      npmrc: `registry=http://${host}/\n//${host}/:_authToken=\${REGISTRY_KEY}\nalways-auth=true\n`,
    });
    for (const name of Object.keys(process.env))
      if (/^(npm_config|pip|uv|yarn)_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
    vi.stubEnv("PATH", `${join(parts.installers, "bin")}:${process.env.PATH}`);
    vi.stubEnv("XDG_CACHE_HOME", join(registry.home, "cache"));
    vi.stubEnv("XDG_CONFIG_HOME", join(registry.home, "config"));
    vi.stubEnv("PIP_INDEX_URL", `http://user:${token}@${host}/simple`);
    vi.stubEnv("npm_config_userconfig", join(registry.home, "npmrc"));
    vi.stubEnv("REGISTRY_KEY", token);
  });
  afterAll(() => {
    server.close();
    vi.unstubAllEnvs();
    rmSync(registry.home, { recursive: true, force: true });
  });
  return registry;
}

/** The files below these folders that hold the token. */
export function leaksIn(...folders) {
  return execFileSync("sh", ["-c", 'grep -rlF -e "$0" "$@" || true', token, ...folders], { encoding: "utf8" });
}
