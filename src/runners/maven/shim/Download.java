package patchwarden;

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifeCyclePluginAnalyzer;
import org.apache.maven.model.Extension;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.internal.PluginDependenciesResolver;
import org.apache.maven.plugin.version.DefaultPluginVersionRequest;
import org.apache.maven.plugin.version.PluginVersionResolver;
import org.apache.maven.project.*;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.repository.MirrorSelector;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.repository.WorkspaceReader;
import org.eclipse.aether.repository.WorkspaceRepository;

/**
 * A Maven extension that downloads what a project's build will need. Maven itself is started on an empty project, and
 * the real poms are only read as data, so no plugin or extension that they name is ever loaded.
 */
public class Download extends AbstractMavenLifecycleParticipant implements WorkspaceReader {
  private final Map<String, MavenProject> modules = new HashMap<>();
  private final Set<String> packages = new TreeSet<>(), missing = new TreeSet<>(), asked = new TreeSet<>();
  private final WorkspaceRepository workspace = new WorkspaceRepository();
  private DefaultRepositorySystemSession repositories;
  private PlexusContainer container;

  @Override
  public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
    try {
      Map<String, List<String>> order = Json.parse(new String(Files.readAllBytes(Paths.get("order.json")), StandardCharsets.UTF_8));
      container = session.getContainer();
      repositories = new DefaultRepositorySystemSession(session.getRepositorySession());
      repositories.setMirrorSelector(onlyTheUsers(session.getTopLevelProject(), repositories.getMirrorSelector()));
      repositories.setWorkspaceReader(this);
      List<MavenProject> projects = read(session, order);
      for (MavenProject project : projects) modules.put(project.getGroupId() + ":" + project.getArtifactId() + ":" + project.getVersion(), project);
      for (MavenProject project : projects) download(project);
      for (String extension : order.get("extensions")) fetch(pluginOf(extension.split(":")), projects.get(0));
      Files.write(Paths.get("answer.json"), Json.write(Json.object("packages", packages, "missing", missing)).getBytes(StandardCharsets.US_ASCII));
    } catch (Exception error) {
      throw new MavenExecutionException(String.valueOf(error.getMessage()), (Throwable) null);
    }
  }

  /** A pom could give its own address the id of a server in the user's settings, and be sent that password. */
  private static MirrorSelector onlyTheUsers(MavenProject empty, MirrorSelector mirrors) {
    List<RemoteRepository> known = new ArrayList<>(empty.getRemotePluginRepositories());
    known.addAll(empty.getRemoteProjectRepositories());
    RemoteRepository usual = known.get(known.size() - 1);
    return named -> {
      for (RemoteRepository one : known) if (one.getId().equals(named.getId()) && one.getUrl().equals(named.getUrl())) return null;
      RemoteRepository mirror = mirrors.getMirror(named);
      return mirror != null ? mirror : new RemoteRepository.Builder(usual).setMirroredRepositories(Collections.singletonList(named)).build();
    };
  }

  private List<MavenProject> read(MavenSession session, Map<String, List<String>> order) throws Exception {
    ProjectBuildingRequest request = new DefaultProjectBuildingRequest(session.getProjectBuildingRequest());
    Properties properties = new Properties();
    for (String property : order.get("properties")) properties.setProperty(property.split("=", 2)[0], property.split("=", 2)[1]);
    List<String> profiles = new ArrayList<>(request.getActiveProfileIds());
    profiles.addAll(order.get("profiles"));
    request.setActiveProfileIds(profiles);
    request.setUserProperties(properties).setRepositorySession(repositories).setResolveDependencies(false);
    // This is what keeps a pom's extensions from being loaded.
    request.setProcessPlugins(false);
    List<MavenProject> projects = new ArrayList<>();
    List<File> top = Collections.singletonList(new File(order.get("pom").get(0)));
    for (ProjectBuildingResult result : container.lookup(ProjectBuilder.class).build(top, true, request)) projects.add(result.getProject());
    return projects;
  }

  private void download(MavenProject project) throws Exception {
    Map<String, String> versions = new HashMap<>();
    DependencyResolutionRequest request = new DefaultDependencyResolutionRequest(project, repositories);
    for (Dependency dependency : container.lookup(ProjectDependenciesResolver.class).resolve(request).getDependencies()) {
      Artifact artifact = dependency.getArtifact();
      versions.put(artifact.getArtifactId(), artifact.getVersion());
      if (findArtifact(artifact) == null) packages.add(artifact.getGroupId() + ":" + artifact.getArtifactId() + "@" + artifact.getVersion());
    }
    // Surefire adds these only as the tests start.
    String platform = versions.get("junit-platform-commons"), jupiter = versions.get("junit-jupiter-api");
    if (platform != null) fetch(pluginOf("org.junit.platform", "junit-platform-launcher", platform), project);
    if (jupiter != null) fetch(pluginOf("org.junit.jupiter", "junit-jupiter-engine", jupiter), project);
    String provider = platform != null ? "junit-platform" : versions.containsKey("testng") ? "testng" : "junit4";

    for (Extension extension : project.getBuildExtensions()) fetch(pluginOf(extension.getGroupId(), extension.getArtifactId(), extension.getVersion()), project);
    for (Plugin plugin : pluginsOf(project)) {
      fetch(plugin, project);
      fetchNamedIn(plugin.getConfiguration(), project);
      plugin.getExecutions().forEach(execution -> fetchNamedIn(execution.getConfiguration(), project));
      boolean hasProvider = plugin.getArtifactId().equals("maven-surefire-plugin") && (platform == null || plugin.getVersion().matches("2\\.22.*|[3-9].*"));
      if (hasProvider) fetch(pluginOf("org.apache.maven.surefire", "surefire-" + provider, plugin.getVersion()), project);
    }
  }

  /** Those of the pom, and those that its packaging binds, as Maven would have merged them. */
  private List<Plugin> pluginsOf(MavenProject project) throws Exception {
    LifeCyclePluginAnalyzer lifecycle = container.lookup(LifeCyclePluginAnalyzer.class);
    Set<Plugin> bound = lifecycle.getPluginsBoundByDefaultToAllLifecycles(project.getPackaging());
    List<Plugin> plugins = new ArrayList<>();
    for (Plugin plugin : project.getBuildPlugins()) if (plugin.isExtensions() || Plugins.isNeeded(plugin)) plugins.add(plugin);
    for (Plugin usual : bound == null ? lifecycle.getPluginsBoundByDefaultToAllLifecycles("jar") : bound) {
      if (!Plugins.isNeeded(usual)) continue;
      Plugin own = project.getBuild().getPluginsAsMap().get(usual.getKey());
      if (own == null && project.getPluginManagement() != null) own = project.getPluginManagement().getPluginsAsMap().get(usual.getKey());
      // A packaging that an extension defines, such as `bundle`, mostly binds the same plugins, with no versions.
      boolean isUnpinned = own == null || own.getVersion() == null;
      if (bound == null && isUnpinned) plugins.add(pluginOf(usual.getGroupId(), usual.getArtifactId(), null));
      if (own != null && isUnpinned) own.setVersion(usual.getVersion());
      plugins.add(own == null ? usual : own);
    }
    return plugins;
  }

  /** Annotation processors, and whatever else a plugin's settings name by its coordinates. */
  private void fetchNamedIn(Object settings, MavenProject project) {
    if (!(settings instanceof Xpp3Dom)) return;
    Xpp3Dom element = (Xpp3Dom) settings, group = element.getChild("groupId"), artifact = element.getChild("artifactId"), version = element.getChild("version");
    for (Xpp3Dom child : element.getChildren()) fetchNamedIn(child, project);
    if (group == null || artifact == null) return;
    Plugin named = pluginOf(group.getValue(), artifact.getValue(), version == null ? null : version.getValue());
    if (version == null && project.getDependencyManagement() != null) {
      project.getDependencyManagement().getDependencies().stream()
          .filter(managed -> named.getKey().equals(managed.getGroupId() + ":" + managed.getArtifactId()))
          .forEach(managed -> named.setVersion(managed.getVersion()));
    }
    if (named.getVersion() != null) fetch(named, project);
  }

  /** A jar with all that it depends on. What cannot be had may never be asked for, so it is only noted. */
  private void fetch(Plugin plugin, MavenProject project) {
    List<RemoteRepository> sources = project.getRemotePluginRepositories();
    try {
      if (plugin.getVersion() == null) {
        plugin.setVersion(container.lookup(PluginVersionResolver.class).resolve(new DefaultPluginVersionRequest(plugin, repositories, sources)).getVersion());
      }
      if (!asked.add(plugin.getId() + plugin.getDependencies())) return;
      PluginDependenciesResolver resolver = container.lookup(PluginDependenciesResolver.class);
      resolver.resolve(plugin, resolver.resolve(plugin, sources, repositories), null, sources, repositories);
    } catch (Exception error) {
      missing.add(plugin.getId());
    }
  }

  private static Plugin pluginOf(String... coordinates) {
    Plugin plugin = new Plugin();
    plugin.setGroupId(coordinates[0]);
    plugin.setArtifactId(coordinates[1]);
    plugin.setVersion(coordinates[2]);
    return plugin;
  }

  @Override
  public WorkspaceRepository getRepository() {
    return workspace;
  }

  /** A module's pom stands in for its jar, which is not built yet and must not be looked for. */
  @Override
  public File findArtifact(Artifact artifact) {
    MavenProject module = modules.get(artifact.getGroupId() + ":" + artifact.getArtifactId() + ":" + artifact.getBaseVersion());
    return module == null ? null : module.getFile();
  }

  @Override
  public List<String> findVersions(Artifact artifact) {
    return findArtifact(artifact) == null ? Collections.emptyList() : Collections.singletonList(artifact.getBaseVersion());
  }
}
