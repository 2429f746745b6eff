import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * javac, kept warm. It runs no annotation processor, and so none of the project's code. A request is a line of
 * `kind name content` triples, and the answer a line of `name content` pairs, the first of which is javac's log.
 */
public class Compiler {
  public static void main(String[] arguments) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
    for (String line; (line = input.readLine()) != null; ) {
      Path folder = Files.createTempDirectory("javac");
      System.out.println(compile(line.split(" ", -1), folder));
      List<Path> used = below(folder);
      Collections.reverse(used);
      for (Path path : used) Files.delete(path);
    }
  }

  private static String compile(String[] words, Path folder) throws IOException {
    Path classes = Files.createDirectory(folder.resolve("classes"));
    List<String> options = new ArrayList<>(Arrays.asList("-proc:none", "-implicit:none", "-nowarn"));
    options.addAll(Arrays.asList("-sourcepath", classes.toString(), "-d", classes.toString()));
    for (int at = 0; at + 2 < words.length; at += 3) {
      String name = new String(Base64.getDecoder().decode(words[at + 1]), StandardCharsets.UTF_8);
      if (words[at].equals("option")) {
        options.add(name);
        continue;
      }
      Path path = words[at].equals("source") ? folder.resolve("sources").resolve(name) : Paths.get(name);
      Files.createDirectories(path.toAbsolutePath().getParent());
      Files.write(path, Base64.getDecoder().decode(words[at + 2]));
      if (words[at].equals("source")) options.add(path.toString());
    }
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    int code = ToolProvider.getSystemJavaCompiler().run(null, log, log, options.toArray(new String[0]));
    StringBuilder answer = new StringBuilder(pair(code == 0 ? "compiled" : "failed", log.toByteArray()));
    for (Path path : below(classes)) {
      if (Files.isRegularFile(path)) answer.append(' ').append(pair(classes.relativize(path).toString(), Files.readAllBytes(path)));
    }
    return answer.toString();
  }

  private static String pair(String name, byte[] content) {
    Base64.Encoder encoder = Base64.getEncoder();
    return encoder.encodeToString(name.getBytes(StandardCharsets.UTF_8)) + " " + encoder.encodeToString(content);
  }

  private static List<Path> below(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.collect(Collectors.toList());
    }
  }
}
