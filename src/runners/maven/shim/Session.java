package patchwarden;

import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One test process: reads the request, has a framework run the classes, and reports on file descriptor 3. */
public final class Session {
  /** One for each test framework. */
  interface Driver {
    void run(List<Class<?>> classes, Session session) throws Exception;
  }

  private final Map<String, Object> request;
  private final OutputStream channel = new FileOutputStream("/dev/fd/3");
  private final Map<String, Long> started = new HashMap<>();
  private final Set<String> skipped = new HashSet<>();
  private final Set<String> selected;
  private String failure;
  /** While it is set, nothing is filtered, and every result is the canary's. */
  boolean isCanary;

  private Session(Map<String, Object> request) throws IOException {
    this.request = request;
    // A row cannot be left out alone, so the whole of its test is.
    for (String id : this.<List<String>>get("skip")) skipped.add(TestName.unitOf(id));
    List<String> units = get("units");
    selected = units == null ? null : new HashSet<>(units);
  }

  /** The arguments are system properties, which Surefire too sets only once the JVM is up. */
  public static void main(String[] properties) throws IOException {
    ByteArrayOutputStream input = new ByteArrayOutputStream();
    for (int next; (next = System.in.read()) >= 0; ) input.write(next);
    Session session = new Session(Json.parse(input.toString("UTF-8")));
    for (String property : properties) System.setProperty(property.split("=", 2)[0], property.split("=", 2)[1]);
    System.setProperty("surefire.test.class.path", System.getProperty("java.class.path"));
    try {
      session.run();
    } catch (Throwable error) {
      session.fail(error);
    }
    session.send(Json.object("type", "end", "failure", session.failure));
    System.out.flush();
    // A test may have left threads running.
    Runtime.getRuntime().halt(0);
  }

  private void run() throws Exception {
    Driver driver = (Driver) Class.forName("patchwarden.".concat(get("driver"))).getDeclaredConstructor().newInstance();
    List<Class<?>> classes = new ArrayList<>();
    for (String name : this.<List<String>>get("classes")) {
      if (skipped.contains(nameOf(name).id)) continue;
      try {
        Class<?> type = Class.forName(name, false, Session.class.getClassLoader());
        type.getDeclaredMethods();
        if (!Modifier.isAbstract(type.getModifiers())) classes.add(type);
      } catch (ClassNotFoundException | LinkageError error) {
        finish(nameOf(name), "failed", error);
      }
    }
    driver.run(classes, this);
    if ("again".equals(get("probe"))) {
      Collections.reverse(classes);
      driver.run(classes, this);
    }
    isCanary = true;
    if (get("canary") != null) driver.run(Collections.singletonList(Class.forName(get("canary"))), this);
  }

  @SuppressWarnings("unchecked")
  <T> T get(String key) {
    return (T) request.get(key);
  }

  /** The group of a class. One with no file of its own stands under the pom. */
  TestName nameOf(String className) {
    String[] parts = className.split("\\$");
    String file = this.<Map<String, String>>get("files").get(parts[0]);
    TestName name = file == null ? new TestName(get("pom")).inner(parts[0]) : new TestName(file);
    for (int at = 1; at < parts.length; at++) name = name.inner(parts[at]);
    return name;
  }

  boolean wants(TestName test) {
    if (isCanary) return true;
    return !test.isWithin(skipped) && (selected == null || test.isWithin(selected));
  }

  synchronized void start(TestName test) {
    started.put(test.id, System.nanoTime());
    if (!isCanary) send(Json.object("type", "start", "test", test.toJson()));
  }

  synchronized void finish(TestName test, String outcome, Throwable cause) {
    Long since = started.remove(test.id);
    long durationMs = since == null ? 0 : (System.nanoTime() - since) / 1_000_000;
    if (!isCanary) {
      send(Json.object("type", "result", "test", test.toJson(), "outcome", outcome, "message", describe(cause), "durationMs", durationMs));
    } else if (test.isTest) {
      send(Json.object("type", "canary", "file", get("pom"), "outcome", outcome));
    }
  }

  /** A fault outside any class. */
  void fail(Throwable cause) {
    if (!isCanary && failure == null) failure = describe(cause);
  }

  /** With the project's own frames, and without the hash codes that differ from run to run. */
  private String describe(Throwable error) {
    StringBuilder text = new StringBuilder();
    Map<String, String> files = get("files");
    for (int depth = 0; error != null && depth < 4; depth++, error = error.getCause()) {
      String said = error.toString();
      text.append(depth > 0 ? "\nCaused by: " : "").append(said, 0, Math.min(said.length(), 2000));
      int shown = 0;
      for (StackTraceElement frame : error.getStackTrace()) {
        String file = files.get(frame.getClassName().split("\\$")[0]);
        if (file != null && shown++ < 4) text.append("\n  at ").append(file).append(':').append(frame.getLineNumber());
      }
    }
    return text.toString().replaceAll("(?<=[\\w;])@[0-9a-f]{5,8}\\b", "@...");
  }

  private void send(Object report) {
    try {
      channel.write(String.join("", get("token"), " ", Json.write(report), "\n").getBytes(StandardCharsets.US_ASCII));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
