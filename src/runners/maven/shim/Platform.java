package patchwarden;

import java.io.IOException;
import java.io.StringReader;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and 6, and whatever other engines are on the class path. */
final class Platform implements Session.Driver, TestExecutionListener, PostDiscoveryFilter {
  private final Set<String> finished = new HashSet<>();
  private Session session;
  private TestPlan plan;

  @Override
  public void run(List<Class<?>> classes, Session session) throws IOException {
    this.session = session;
    finished.clear();
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request().filters(this);
    for (Class<?> type : classes) request.selectors(DiscoverySelectors.selectClass(type));
    List<String> included = session.get("groups"), excluded = session.get("excludedGroups");
    if (!session.isCanary && !included.isEmpty()) request.filters(TagFilter.includeTags(included));
    if (!session.isCanary && !excluded.isEmpty()) request.filters(TagFilter.excludeTags(excluded));
    Properties parameters = new Properties();
    parameters.load(new StringReader(session.get("configurationParameters")));
    for (String key : parameters.stringPropertyNames()) request.configurationParameter(key, parameters.getProperty(key));
    LauncherFactory.create().execute(request.build(), this);
  }

  @Override
  public FilterResult apply(TestDescriptor descriptor) {
    TestName name = nameOf(descriptor.getUniqueId(), descriptor.isTest());
    return FilterResult.includedIf(name == null || session.wants(name));
  }

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    this.plan = plan;
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    TestName name = nameOf(test);
    if (name != null) session.start(name);
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    finish(test, "skipped", null);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    TestExecutionResult.Status status = result.getStatus();
    String outcome = status == TestExecutionResult.Status.SUCCESSFUL ? "passed" : status == TestExecutionResult.Status.ABORTED ? "skipped" : "failed";
    finish(test, outcome, result.getThrowable().orElse(null));
  }

  private synchronized void finish(TestIdentifier test, String outcome, Throwable cause) {
    if (!finished.add(test.getUniqueId())) return;
    if (outcome.equals("skipped")) for (TestIdentifier child : plan.getChildren(test)) finish(child, outcome, null);
    TestName name = nameOf(test);
    if (name != null) session.finish(name, outcome, cause);
    else if (outcome.equals("failed")) session.fail(cause);
  }

  private TestName nameOf(TestIdentifier test) {
    return nameOf(UniqueId.parse(test.getUniqueId()), test.isTest());
  }

  /** From the unique id, since a display name may show arguments that differ from run to run. Null for an engine. */
  private TestName nameOf(UniqueId id, boolean isTest) {
    TestName name = null;
    String row = "";
    for (UniqueId.Segment segment : id.getSegments()) {
      String value = segment.getValue();
      if (segment.getType().equals("engine")) continue;
      if (name == null) name = session.nameOf(value);
      // JUnit 4 has the row around the test and again in its name, and a class template has it only around.
      else if (value.startsWith("[")) continue;
      else if (segment.getType().equals("class-template-invocation")) row = row.concat("[").concat(value).concat("]");
      else if (value.startsWith("initializationError(")) return name;
      else if (value.startsWith("#")) name = name.inner("[".concat(value.substring(1)).concat("]"));
      else if (segment.getType().equals("test")) name = name.inner(value.replaceFirst("\\([\\w.$]+\\)$", ""));
      // Parameter types go without their packages, and an array's bracket must not look like a row's.
      else name = name.inner(value.replaceAll("\\(\\)$|(?<=[(, L])([a-z]\\w*\\.)+", "").replaceAll("\\[(?=[^)]*\\))", "*"));
    }
    if (name == null || !isTest) return name;
    return (row.isEmpty() ? name : name.inner(row)).asTest();
  }
}
