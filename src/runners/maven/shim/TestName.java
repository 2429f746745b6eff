package patchwarden;

import java.util.Set;

/** As in `protocol.ts`. A row is written in brackets after its test, which is its unit. */
final class TestName {
  final String id;
  final String file;
  final boolean isTest;

  TestName(String file) {
    this(file, file, false);
  }

  private TestName(String id, String file, boolean isTest) {
    this.id = id;
    this.file = file;
    this.isTest = isTest;
  }

  TestName inner(String name) {
    return new TestName(String.join("::", id, name), file, false);
  }

  TestName asTest() {
    return new TestName(id, file, true);
  }

  static String unitOf(String id) {
    int start = id.indexOf("::");
    return start < 0 ? id : id.substring(0, start).concat(id.substring(start).replaceFirst("(?s)(::)?\\[.*", ""));
  }

  /** Whether one of these is its unit, or a group around it. */
  boolean isWithin(Set<String> ids) {
    String scope = unitOf(id);
    while (!ids.contains(scope) && scope.contains("::")) scope = scope.substring(0, scope.lastIndexOf("::"));
    return ids.contains(scope);
  }

  Object toJson() {
    return Json.object("id", id, "file", file, "kind", isTest ? "test" : "group", "unit", unitOf(id), "family", unitOf(id));
  }
}
