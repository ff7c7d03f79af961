package io.github.ingotdb;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ReadmeTest extends WithServer {
  static Stream<String> examples() throws IOException {
    Pattern example = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    return example
        .matcher(Files.readString(Path.of("README.md")))
        .results()
        .map(match -> match.group(1));
  }

  @ParameterizedTest(name = "example {index}")
  @MethodSource("examples")
  void example(String source) throws Exception {
    assertTrue(source.contains("127.0.0.1:7379"));
    Files.writeString(
        home.resolve("Example.java"), source.replace("127.0.0.1:7379", server.address()));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Server.run(
        home, java, "-ea", "--class-path", System.getProperty("java.class.path"), "Example.java");
  }
}
