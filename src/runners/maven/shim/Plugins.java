package patchwarden;

import java.util.regex.Pattern;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;

/** Which of a project's plugins a build for the tests has need of. */
final class Plugins {
  /** They check, format, measure or stamp. Many want the network or git, and none changes what the tests find. */
  private static final Pattern incidental = Pattern.compile(
      "(maven-)?(checkstyle|pmd|spotbugs|findbugs|jacoco|cobertura|clover|pitest|enforcer|apache-rat|license|spotless"
          + "|formatter|fmt|googleformatter|java-formatter|spring-javaformat|git-code-format|impsort|prettier|ktlint|detekt"
          + "|sortpom|tidy|editorconfig|animal-sniffer|forbiddenapis|modernizer|japicmp|revapi|clirr|duplicate-finder"
          + "|dependency-check|ossindex|cyclonedx|spdx|javadoc|source|gpg|site|versions|artifact|remote-resources"
          + "|toolchains|git-commit-id|buildnumber|githook|git-build-hook|coveralls|sonar|rewrite)(-maven)?(-plugin)?");
  private static final Pattern afterTests = Pattern.compile(
      "none|(pre-|post-)?(clean|site|integration-test)|(prepare-)?package|verify|install|(site-)?deploy");

  static boolean isNeeded(Plugin plugin) {
    if (incidental.matcher(plugin.getArtifactId()).matches()) return false;
    for (PluginExecution execution : plugin.getExecutions()) {
      if (execution.getPhase() == null || !afterTests.matcher(execution.getPhase()).matches()) return true;
    }
    return false;
  }
}
