package patchwarden;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Just enough JSON for what patchwarden itself writes and reads. The JDK has none. */
final class Json {
  private final String text;
  private int at;

  private Json(String text) {
    this.text = text;
  }

  /** It expects no white space. A number, `true` and `null` come back as their text. */
  @SuppressWarnings("unchecked")
  static <T> T parse(String text) {
    return (T) new Json(text).value();
  }

  private Object value() {
    char first = text.charAt(at++);
    if (first == '"') return string();
    if (first != '[' && first != '{') {
      int start = at - 1;
      while (",]}".indexOf(text.charAt(at)) < 0) at++;
      return text.substring(start, at);
    }
    List<Object> parts = new ArrayList<>();
    while ("]}".indexOf(text.charAt(at)) < 0) {
      if (!parts.isEmpty()) at++;
      parts.add(value());
    }
    at++;
    return first == '[' ? parts : object(parts.toArray());
  }

  private String string() {
    StringBuilder read = new StringBuilder();
    for (char next; (next = text.charAt(at++)) != '"'; ) {
      if (next != '\\') read.append(next);
      else if ((next = text.charAt(at++)) == 'u') read.append((char) Integer.parseInt(text.substring(at, at += 4), 16));
      else read.append("\"\\\b\f\n\r\t".charAt("\"\\bfnrt".indexOf(next)));
    }
    return read.toString();
  }

  /** From keys and values in turn. */
  static Map<String, Object> object(Object... parts) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int at = 0; at < parts.length; at += 2) object.put((String) parts[at], parts[at + 1]);
    return object;
  }

  /** In ASCII. An entry whose value is null is left out. */
  static String write(Object value) {
    List<String> parts = new ArrayList<>();
    if (value instanceof Boolean || value instanceof Number) return value.toString();
    if (value instanceof Object[]) return write(Arrays.asList((Object[]) value));
    if (value instanceof Iterable) {
      for (Object item : (Iterable<?>) value) if (item != null) parts.add(write(item));
      return "[".concat(String.join(",", parts)).concat("]");
    }
    if (value instanceof Map) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        if (entry.getValue() != null) parts.add(write(entry.getKey()).concat(":").concat(write(entry.getValue())));
      }
      return "{".concat(String.join(",", parts)).concat("}");
    }
    StringBuilder quoted = new StringBuilder("\"");
    for (char next : value.toString().toCharArray()) {
      if (next >= ' ' && next <= '~' && next != '"' && next != '\\') quoted.append(next);
      else quoted.append("\\u").append(Integer.toHexString(0x10000 | next).substring(1));
    }
    return quoted.append('"').toString();
  }
}
