import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { demand } from "../../environment/install/failure.ts";
import type { Installer, RegistrySettings, Site } from "../../environment/install/installer.ts";
import { variablesNamed } from "../../environment/install/settings.ts";
import { textsOf, writeTexts } from "../../environment/install/site.ts";
import { findJdk, findMaven, type Jdk, type Maven, usersSettings } from "../../environment/java.ts";
import { realPath } from "../../support/places.ts";
import { listSome } from "../../support/text.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { shimFolder } from "../task.ts";
import { componentsOf } from "./build.ts";
import { briefJvm } from "./compiler.ts";
import { javaLevelOf } from "./pom.ts";

interface Facts {
  readonly packages: readonly string[];
  readonly missing: readonly string[];
}

const emptyPom =
  "<project><modelVersion>4.0.0</modelVersion><groupId>none</groupId><artifactId>none</artifactId><version>0</version><packaging>pom</packaging></project>";
const script = [
  'javac -J-XX:TieredStopAtLevel=1 -proc:none -nowarn -d extension -cp "$1/lib/*" "$2/Download.java" "$2/Plugins.java" "$2/Json.java"',
  'shift 2 && exec mvn --batch-mode --quiet -Dmaven.ext.class.path=extension "$@" validate',
].join(" && ");

/** Fills a local repository of the project's own. Nothing of the project runs, so there is no build phase. */
export const mavenInstaller: Installer = {
  ecosystem: "maven",
  async install(files, depot) {
    if (depot.image || !files.has("pom.xml")) return undefined;
    const [jdk, maven] = [findJdk(javaLevelOf(files)), findMaven()];
    const inputs = [...files.paths].filter((path) =>
      /(^|[/-])pom\.xml$|^\.mvn\/(maven\.config|extensions\.xml)$/.test(path),
    );
    const texts = textsOf(files, inputs);
    const key = [texts, jdk.major, maven.home, maven.description];
    const entry = await depot.obtain("maven", key, (site) => download(site, files, texts, jdk, maven));
    const { packages } = entry.facts;
    // Surefire's providers serve only a test command, and not every version has each.
    const missing = entry.facts.missing.filter((name) => !name.startsWith("org.apache.maven.surefire:"));
    return {
      ...{ ecosystem: "maven", tool: maven.description, entries: [entry], inputs, packages },
      toolchain: findMaven(entry.folder),
      notes: missing.length > 0 ? [`Maven could not download ${listSome(missing)}, which the build may not need.`] : [],
    };
  },
};

async function download(
  site: Site,
  files: Snapshot,
  texts: Record<string, string>,
  jdk: Jdk,
  maven: Maven,
): Promise<Facts> {
  const [project, start] = [join(site.work, "project"), join(site.work, "start")];
  // A profile may be switched on by a file's being there.
  const near = [...files.paths].filter((path) => !/(^|\/)(java|resources)\/.+\/.+\//.test(path));
  writeTexts(project, { ...Object.fromEntries(near.map((path) => [path, ""])), ...texts });
  writeTexts(start, {
    "pom.xml": emptyPom,
    "blank.xml": "<settings/>",
    // Maven looks upwards for such a folder, and must find no other.
    ".mvn/maven.config": "",
    "order.json": JSON.stringify({ pom: [join(project, "pom.xml")], ...orderIn(files) }),
    "extension/META-INF/plexus/components.xml": componentsOf("Download", ["AbstractMavenLifecycleParticipant"]),
  });
  const [user, global] = [usersSettings(), realPath(join(maven.home, "conf/settings.xml"))];
  const security = join(dirname(user), "settings-security.xml");
  const orBlank = (path: string): string => (existsSync(path) ? path : "blank.xml");
  const step = {
    command: [
      ...["/bin/sh", "-c", script, "sh", maven.home, shimFolder("maven"), "-s", orBlank(user), "-gs", orBlank(global)],
      ...[`-Dsettings.security=${security}`, `-Dmaven.repo.local=${site.folder}`],
    ],
    toolchains: [jdk, { ...findMaven(site.folder), concealed: [] }],
    env: { MAVEN_OPTS: [...briefJvm, process.env.MAVEN_OPTS ?? ""].join(" ") },
    readable: [shimFolder("maven")],
    cwd: start,
  };
  demand(await site.download(step, settingsIn([user, global, security])), "download the Maven dependencies");
  shareMetadata(site.folder);
  return JSON.parse(readFileSync(join(start, "answer.json"), "utf8"));
}

/** What `.mvn/` asks for, as data: the download's own Maven must not read that folder. */
export function orderIn(files: Snapshot): Record<string, string[]> {
  const config = files.text(".mvn/maven.config").replace(/^[ \t]*#.*/gm, "");
  const values = (flag: string): string[] =>
    [...config.matchAll(new RegExp(`(?:^|\\s)-${flag}\\s*(\\S+)`, "g"))].map(([, value = ""]) => value);
  const extensions = files.text(".mvn/extensions.xml").match(/<extension>[\s\S]*?(<\/extension>|$)/g) ?? [];
  const field = (text: string, name: string): string => new RegExp(`<${name}>\\s*([^<\\s]+)`).exec(text)?.[1] ?? "?";
  return {
    properties: values("D").map((property) => (property.includes("=") ? property : `${property}=true`)),
    profiles: values("P").flatMap((names) => names.split(",")),
    extensions: extensions.map((text) =>
      ["groupId", "artifactId", "version"].map((name) => field(text, name)).join(":"),
    ),
  };
}

function settingsIn(paths: readonly string[]): RegistrySettings {
  const present = paths.filter(existsSync);
  const named = present.flatMap((path) => readFileSync(path, "utf8").match(/(?<=\$\{env\.)\w+/g) ?? []);
  const stores = process.env.MAVEN_OPTS?.match(/(?<=-Djavax\.net\.ssl\.(trust|key)Store=)\/\S+/g) ?? [];
  const variables = variablesNamed(new RegExp(`^(?!(HOME|PATH)$)(${named.join("|")})$`));
  return { variables, files: [...present, ...stores] };
}

/** Lists of versions are filed under the id of the user's mirror, which the offline build does not know. */
function shareMetadata(repository: string): void {
  for (const path of readdirSync(repository, { recursive: true, encoding: "utf8" })) {
    if (/^maven-metadata-(?!local\.).+\.xml$/.test(basename(path)))
      copyFileSync(join(repository, path), join(repository, dirname(path), "maven-metadata-local.xml"));
  }
}
