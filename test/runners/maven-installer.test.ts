import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { frameworks, pomWith } from "../../scripts/parts/maven-pom.ts";
import { Cache } from "../../src/environment/install/cache.ts";
import { openDepot } from "../../src/environment/install/depot.ts";
import { mavenInstaller } from "../../src/runners/maven/installer.ts";
import { Workshop } from "../../src/runners/workshop.ts";
import { bubblewrapSandbox } from "../../src/sandbox/bubblewrap.ts";
import { defaultLimits } from "../../src/sandbox/open.ts";
import { isFile } from "../../src/support/places.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { Target } from "../../src/target/target.ts";
import { lacks, parts } from "../support/parts.ts";
import { folderWith } from "../support/project.ts";

const password = "open-sesame";

/** Serves the tests' own local repository on loopback, to those who have the password. */
async function registry() {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push(url);
    const path = join(parts.maven, url);
    if (headers.authorization !== `Basic ${btoa(`me:${password}`)}`)
      response.writeHead(401, { "www-authenticate": 'Basic realm="packages"' }).end();
    else if (isFile(path)) response.end(readFileSync(path));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { asked, url: `http://127.0.0.1:${server.address().port}` };
}

describe.skipIf(lacks("sandbox", "maven"))("the Maven installer", () => {
  it("downloads by the user's settings alone, loads nothing that the project names, and does so once", async () => {
    const [users, projects] = [await registry(), await registry()];
    const home = folderWith({
      ".m2/settings.xml": `<settings>
        <servers><server><id>work</id><username>me</username><password>\${env.REGISTRY_PASSWORD}</password></server></servers>
        <mirrors><mirror><id>work</id><mirrorOf>central</mirrorOf><url>${users.url}</url></mirror></mirrors></settings>`,
    });
    for (const [name, value] of Object.entries({ HOME: home, XDG_CACHE_HOME: home, REGISTRY_PASSWORD: password }))
      vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    // Maven could not even read a pom whose extension it tried to load and did not find.
    const extension =
      "<plugin><groupId>example</groupId><artifactId>absent</artifactId><version>1</version><extensions>true</extensions></plugin>";
    const source = `<id>work</id><url>${projects.url}</url>`;
    const sources = `<repositories><repository>${source}</repository></repositories><pluginRepositories><pluginRepository>${source}</pluginRepository></pluginRepositories>`;
    const onCore =
      "<dependency><groupId>example</groupId><artifactId>core</artifactId><version>1</version></dependency>";
    const scratch = new Scratch();
    onTestFinished(() => void scratch.remove());
    const target = new Target(
      folderWith({
        ".mvn/jvm.config": "-XX:+NoSuchOption -javaagent:absent.jar",
        "pom.xml": pomWith({
          more: "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>",
        }),
        "core/pom.xml": pomWith({ name: "core" }),
        "app/pom.xml": pomWith({
          name: "app",
          dependencies: frameworks.jupiter + onCore,
          plugins: extension,
          more: sources,
        }),
      }),
      scratch,
    );
    const { signal } = new AbortController();
    const { runJob } = new Workshop({
      target,
      sandbox: bubblewrapSandbox(),
      limits: defaultLimits,
      concealed: [],
      signal,
    });
    const base = target.workingTree;
    const install = () =>
      mavenInstaller.install(base, openDepot({ target, base, runJob, signal, cache: new Cache(), onInstall() {} }));

    const { entries, packages, notes, toolchain } = await install();
    expect(packages).toContain("org.junit.jupiter:junit-jupiter-api@5.11.4");
    expect(notes.join()).toContain("example:absent:1");
    const jars = [
      "org/junit/platform/junit-platform-launcher/1.11.4/junit-platform-launcher-1.11.4.jar",
      "org/apache/maven/plugins/maven-compiler-plugin/3.13.0/maven-compiler-plugin-3.13.0.jar",
    ];
    expect(jars.filter((jar) => !existsSync(join(entries[0].folder, jar)))).toEqual([]);
    expect(projects.asked).toEqual([]);
    expect(JSON.stringify(toolchain)).not.toMatch(/\.m2|sesame/);

    users.asked.length = 0;
    expect([(await install()).entries[0].reused, users.asked]).toEqual([true, []]);
  });
});
