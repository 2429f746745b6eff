package patchwarden;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4, with the JUnit 3 tests that it runs too. */
final class JUnit4 extends RunListener implements Session.Driver {
  /** The tests that have begun and not finished, each with its failure if it has one. */
  private final Map<Description, Failure> running = new HashMap<>();
  private final List<Description> assumed = new ArrayList<>();
  private Session session;
  private Class<?> current;
  private Throwable classFailure;

  @Override
  public void run(List<Class<?>> classes, Session session) {
    this.session = session;
    for (Class<?> type : classes) {
      if (!holdsTests(type)) continue;
      current = type;
      classFailure = null;
      TestName group = session.nameOf(type.getName());
      session.start(group);
      try {
        Runner runner = Request.aClass(type).getRunner();
        new Wanted().apply(runner);
        JUnitCore core = new JUnitCore();
        core.addListener(this);
        core.run(runner);
      } catch (NoTestsRemainException none) {
        // None of its tests was asked for.
      } catch (Throwable error) {
        classFailure = error;
      }
      session.finish(group, classFailure == null ? "passed" : "failed", classFailure);
    }
  }

  private static boolean holdsTests(Class<?> type) {
    if (type.isAnnotationPresent(RunWith.class) || junit.framework.Test.class.isAssignableFrom(type)) return true;
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.isAnnotationPresent(Test.class) || method.getName().equals("suite")) return true;
      }
    }
    return false;
  }

  @Override
  public synchronized void testStarted(Description test) {
    if (!isTest(test)) return;
    running.put(test, null);
    session.start(nameOf(test));
  }

  @Override
  public synchronized void testFailure(Failure failure) {
    if (running.containsKey(failure.getDescription())) running.putIfAbsent(failure.getDescription(), failure);
    else if (classFailure == null) classFailure = failure.getException();
  }

  @Override
  public synchronized void testAssumptionFailure(Failure failure) {
    if (running.containsKey(failure.getDescription())) assumed.add(failure.getDescription());
    else testIgnored(failure.getDescription());
  }

  @Override
  public synchronized void testIgnored(Description test) {
    if (isTest(test)) session.finish(nameOf(test), "skipped", null);
    for (Description child : test.getChildren()) testIgnored(child);
  }

  @Override
  public synchronized void testFinished(Description test) {
    if (!running.containsKey(test)) return;
    Failure failure = running.remove(test);
    String outcome = assumed.remove(test) ? "skipped" : "passed";
    session.finish(nameOf(test), failure == null ? outcome : "failed", failure == null ? null : failure.getException());
  }

  /** JUnit makes up a test where a class is malformed, which is the class's failure. */
  private static boolean isTest(Description test) {
    return test.isTest() && test.getMethodName() != null && !test.getMethodName().equals("initializationError");
  }

  private TestName nameOf(Description test) {
    TestName name = session.nameOf(current.getName());
    if (!test.getClassName().equals(current.getName())) name = name.inner(test.getClassName().replaceFirst(".*[.$]", ""));
    return name.inner(test.getMethodName()).asTest();
  }

  private final class Wanted extends Filter {
    @Override
    public boolean shouldRun(Description test) {
      for (Description child : test.getChildren()) if (shouldRun(child)) return true;
      if (!isTest(test)) return test.getChildren().isEmpty();
      List<String> included = session.get("groups"), excluded = session.get("excludedGroups");
      boolean isInGroups = (included.isEmpty() || isIn(test, included)) && !isIn(test, excluded);
      return session.isCanary || (isInGroups && session.wants(nameOf(test)));
    }

    @Override
    public String describe() {
      return "the tests that were asked for";
    }
  }

  /** By reflection, since categories came only with JUnit 4.8. */
  private boolean isIn(Description test, List<String> groups) {
    List<Annotation> annotations = new ArrayList<>(test.getAnnotations());
    Collections.addAll(annotations, current.getAnnotations());
    for (Annotation annotation : annotations) {
      if (!annotation.annotationType().getName().equals("org.junit.experimental.categories.Category")) continue;
      for (String group : groups) {
        try {
          for (Class<?> category : (Class<?>[]) annotation.annotationType().getMethod("value").invoke(annotation)) {
            if (Class.forName(group).isAssignableFrom(category)) return true;
          }
        } catch (ReflectiveOperationException unknown) {
          // A group that is no class holds no test.
        }
      }
    }
    return false;
  }
}
