const dependency = (group: string, artifact: string, version: string): string =>
  `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version><scope>test</scope></dependency>`;
const plugin = (name: string, version: string): string =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

export const frameworks = {
  jupiter: dependency("org.junit.jupiter", "junit-jupiter", "5.11.4"),
  launcher: dependency("org.junit.platform", "junit-platform-launcher", "1.11.4"),
  junit4: dependency("junit", "junit", "4.13.2"),
  testng: dependency("org.testng", "testng", "7.5.1"),
};

/** A project that needs nothing but what `ensureMaven` downloads. */
export function pomWith({ name = "lib", dependencies = "", properties = "", plugins = "", more = "" }): string {
  const managed = plugin("resources", "3.3.1") + plugin("compiler", "3.13.0") + plugin("surefire", "3.5.2");
  return `<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>${name}</artifactId><version>1</version>${more}
<properties>${properties}</properties>
<dependencies>${dependencies}</dependencies>
<build><pluginManagement><plugins>${managed}</plugins></pluginManagement><plugins>${plugins}</plugins></build>
</project>
`;
}
