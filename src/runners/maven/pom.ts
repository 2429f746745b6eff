import { basename, dirname, join } from "node:path";
import { elementsAt, parseXml, type XmlElement } from "../../support/xml.ts";
import type { Snapshot } from "../../target/snapshot.ts";

/** A pom has no say in a build through these. */
const descriptive =
  /^(name|description|url|inceptionYear|organization|licenses|developers|contributors|mailingLists|scm|issueManagement|ciManagement|distributionManagement|reporting|version)$/;
const ofTesting = /junit|testng|opentest4j|surefire|hamcrest|assertj|mockito|truth/i;
const ofBuilding = /plugin|surefire|maven|java|jdk|compiler/i;

export function pomsOf(files: Snapshot): string[] {
  return [...files.paths].filter((path) => basename(path) === "pom.xml");
}

/** All in a pom that could bear on which tests run and how they end. One that cannot be read is all of its text. */
export function decisivePartOf(text: string): unknown {
  let project: XmlElement;
  try {
    project = parseXml(text);
  } catch {
    return text;
  }
  const sections = project.children.filter(({ name }) => !descriptive.test(name));
  const dependencies = [["dependencies"], ["dependencyManagement", "dependencies"]]
    .flatMap((path) => elementsAt(project, ...path, "dependency"))
    .filter(servesTests)
    .map(({ children }) => children.filter(({ name }) => name !== "version"));
  const rest = sections.filter(({ name }) => !/^(dependencies|dependencyManagement|properties)$/.test(name));
  const mentions = JSON.stringify([rest, dependencies]);
  // Any other property may be a plugin's parameter, as `skipTests` is.
  const isLibraryVersion = ({ name }: XmlElement): boolean =>
    /version$|^version\./i.test(name) && !ofBuilding.test(name) && !mentions.includes(`{${name}}`);
  const properties = elementsAt(project, "properties").flatMap(({ children }) => children);
  return [rest, dependencies, properties.filter((property) => !isLibraryVersion(property))];
}

function servesTests(dependency: XmlElement): boolean {
  const field = (name: string): string => elementsAt(dependency, name)[0]?.text ?? "";
  return (
    !/^(|compile|runtime|provided)$/.test(field("scope")) || ofTesting.test(field("groupId") + field("artifactId"))
  );
}

/** The folders that the poms name for tests, beside the usual `src/test`. */
export function testFoldersOf(files: Snapshot): string[] {
  const named =
    /<(?:testSourceDirectory|testResource>\s*<directory)>\s*(?:\$\{(?:project\.)?basedir\}\/)?([^<$\s][^<$]*)</g;
  return pomsOf(files)
    .flatMap((pom) => [...files.text(pom).matchAll(named)].map(([, folder = ""]) => ({ pom, folder })))
    .filter(({ folder }) => /test|spec/i.test(folder))
    .map(({ pom, folder }) => join(dirname(pom), folder.trim(), "."));
}

/** The language level that the top pom asks for in plain figures, or 0. */
export function javaLevelOf(files: Snapshot): number {
  const always = files.text("pom.xml").replace(/<profiles>([\s\S]*<\/profiles>|[\s\S]*)|<!--[\s\S]*?(-->|$)/g, "");
  const levels = always.matchAll(
    /<(?:(?:maven\.compiler\.)?(?:release|source|target)|(?:java|jdk)\.version)>\s*(\d\d)\s*</g,
  );
  return [...levels].reduce((highest, [, level]) => Math.max(highest, Number(level)), 0);
}
