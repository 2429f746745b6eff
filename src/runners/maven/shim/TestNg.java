package patchwarden;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;

final class TestNg extends TestListenerAdapter implements Session.Driver, IMethodInterceptor {
  private final Map<String, Integer> turns = new HashMap<>();
  private final ThreadLocal<TestName> running = new ThreadLocal<>();
  private Session session;

  @Override
  public void run(List<Class<?>> classes, Session session) {
    this.session = session;
    turns.clear();
    TestNG testng = new TestNG(false);
    testng.setVerbose(0);
    testng.addListener((ITestNGListener) this);
    List<String> suites = session.get("suiteFiles"), included = session.get("groups"), excluded = session.get("excludedGroups");
    if (suites.isEmpty() || session.isCanary) testng.setTestClasses(classes.toArray(new Class<?>[0]));
    else testng.setTestSuites(suites);
    if (!session.isCanary && !included.isEmpty()) testng.setGroups(String.join(",", included));
    if (!session.isCanary && !excluded.isEmpty()) testng.setExcludedGroups(String.join(",", excluded));
    testng.run();
  }

  /** TestNG refuses to run a test without those that it depends on, so then all of them run. */
  @Override
  public List<IMethodInstance> intercept(List<IMethodInstance> methods, ITestContext context) {
    List<IMethodInstance> wanted = new ArrayList<>();
    for (IMethodInstance instance : methods) {
      ITestNGMethod method = instance.getMethod();
      if (!session.wants(nameOf(method))) continue;
      if (method.getMethodsDependedUpon().length + method.getGroupsDependedUpon().length > 0) return methods;
      wanted.add(instance);
    }
    return wanted;
  }

  @Override
  public void onTestStart(ITestResult result) {
    running.set(nextNameOf(result));
    session.start(running.get());
  }

  @Override
  public void onTestSuccess(ITestResult result) {
    finish(result, "passed");
  }

  @Override
  public void onTestFailure(ITestResult result) {
    finish(result, "failed");
  }

  @Override
  public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
    finish(result, "expected_failure");
  }

  @Override
  public void onTestSkipped(ITestResult result) {
    finish(result, "skipped");
  }

  @Override
  public void onConfigurationSuccess(ITestResult result) {
    session.finish(session.nameOf(result.getTestClass().getName()), "passed", null);
  }

  @Override
  public void onConfigurationFailure(ITestResult result) {
    session.finish(session.nameOf(result.getTestClass().getName()), "failed", result.getThrowable());
  }

  private void finish(ITestResult result, String outcome) {
    TestName name = running.get() == null ? nextNameOf(result) : running.get();
    running.remove();
    session.finish(name, outcome, result.getThrowable());
  }

  private synchronized TestName nextNameOf(ITestResult result) {
    TestName name = nameOf(result.getMethod());
    int turn = turns.merge(name.id, 1, Integer::sum);
    return turn > 1 || result.getParameters().length > 0 ? name.inner("[" + turn + "]").asTest() : name;
  }

  private TestName nameOf(ITestNGMethod method) {
    return session.nameOf(method.getTestClass().getName()).inner(method.getMethodName()).asTest();
  }
}
