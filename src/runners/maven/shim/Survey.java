package patchwarden;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.lang.model.SourceVersion;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.exception.DefaultExceptionHandler;
import org.apache.maven.execution.BuildFailure;
import org.apache.maven.execution.BuildSummary;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;

/** A Maven extension. It lets the build run up to Surefire, and writes down what Surefire and javac were told to do. */
public class Survey extends AbstractMavenLifecycleParticipant implements MojoExecutionListener {
  private static final String ofSurefire = "test includes excludes includesFile excludesFile groups excludedGroups argLine"
      + " systemProperties systemPropertyVariables systemPropertiesFile environmentVariables workingDirectory"
      + " testClassesDirectory classesDirectory additionalClasspathElements classpathDependencyExcludes enableAssertions"
      + " reuseForks forkMode runOrder suiteXmlFiles properties";
  private static final String ofCompiler =
      "source target release encoding parameters debug debuglevel compilerArgs compilerArgument outputDirectory compileSourceRoots";
  /** Maven makes one instance for each role. */
  private static final List<Object> compilations = new CopyOnWriteArrayList<>(), executions = new CopyOnWriteArrayList<>();

  @Override
  public void afterProjectsRead(MavenSession session) {
    for (MavenProject project : session.getProjects()) {
      project.getBuild().getPlugins().removeIf(plugin -> !Plugins.isNeeded(plugin));
      project.getBuild().flushPluginMap();
    }
  }

  @Override
  public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
    String goal = event.getExecution().getArtifactId() + ":" + event.getExecution().getGoal();
    MavenProject project = event.getProject();
    Object mojo = event.getMojo();
    try {
      if (goal.startsWith("maven-compiler-plugin:")) raiseLevel(mojo);
      if (goal.equals("maven-compiler-plugin:compile")) {
        compilations.add(Json.object(
            "folder", project.getBasedir(), "classPath", project.getCompileClasspathElements(), "settings", settingsOf(mojo, ofCompiler)));
      }
      if (!goal.equals("maven-surefire-plugin:test") || settingsOf(mojo, "skip skipTests skipExec").containsValue(true)) return;
      executions.add(Json.object(
          "id", event.getExecution().getExecutionId(), "folder", project.getBasedir(), "properties", project.getProperties(),
          "userProperties", event.getSession().getUserProperties(), "sourceRoots", project.getTestCompileSourceRoots(),
          "classPath", project.getTestClasspathElements(), "settings", settingsOf(mojo, ofSurefire)));
      fieldOf(mojo, "skip").set(mojo, true);
    } catch (IllegalAccessException | DependencyResolutionRequiredException error) {
      throw new MojoExecutionException("patchwarden cannot read the settings of " + goal, error);
    }
  }

  @Override
  public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

  @Override
  public void afterExecutionFailure(MojoExecutionEvent event) {}

  @Override
  public void afterSessionEnd(MavenSession session) {
    List<Object> modules = new CopyOnWriteArrayList<>();
    for (MavenProject project : session.getProjects()) {
      BuildSummary summary = session.getResult().getBuildSummary(project);
      String failure = summary instanceof BuildFailure ? describe(((BuildFailure) summary).getCause()) : null;
      if (summary != null) modules.add(Json.object("folder", project.getBasedir(), "failure", failure));
    }
    Object plan = Json.object("root", System.getProperty("user.dir"), "modules", modules, "compilations", compilations, "executions", executions);
    try {
      Files.write(Paths.get(System.getProperty("patchwarden.plan")), Json.write(plan).getBytes(StandardCharsets.US_ASCII));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** The deepest cause is the one that tells of a missing network or program. */
  private static String describe(Throwable error) {
    String summary = new DefaultExceptionHandler().handleException(error).getMessage();
    while (error.getCause() != null) error = error.getCause();
    return error instanceof IOException ? summary + "\nCaused by: " + error : summary;
  }

  /** Each JDK drops the oldest language levels, and the nearest that it has will do for running tests. */
  private static void raiseLevel(Object mojo) throws IllegalAccessException {
    int jdk = SourceVersion.latestSupported().ordinal();
    int lowest = jdk >= 20 ? 8 : jdk >= 12 ? 7 : jdk >= 9 ? 6 : 0;
    for (Map.Entry<String, Object> level : settingsOf(mojo, "source target release testSource testTarget testRelease").entrySet()) {
      String number = String.valueOf(level.getValue()).replaceFirst("^1\\.", "");
      if (number.matches("\\d") && Integer.parseInt(number) < lowest) fieldOf(mojo, level.getKey()).set(mojo, String.valueOf(lowest));
    }
  }

  /** A parameter's name in the pom is its field's name, so these hold from version to version. */
  private static Map<String, Object> settingsOf(Object mojo, String names) throws IllegalAccessException {
    Map<String, Object> settings = Json.object();
    for (String name : names.split(" ")) {
      Field field = fieldOf(mojo, name);
      if (field != null) settings.put(name, field.get(mojo));
    }
    return settings;
  }

  private static Field fieldOf(Object mojo, String name) {
    for (Class<?> type = mojo.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!field.getName().equals(name)) continue;
        field.setAccessible(true);
        return field;
      }
    }
    return null;
  }
}
