package io.github.ingotdb;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A real {@code ingot serve} process. */
final class Server {
  static final Path ROOT = Path.of("../..").toAbsolutePath();
  private static final Pattern READY = Pattern.compile("msg=serving address=(\\S+)\\s");
  private static String binary = System.getenv("INGOT_BINARY");

  private final Path home;
  private final List<String> flags;
  private Process process;
  private String address = "127.0.0.1:0";

  Server(Path home, String... flags) throws Exception {
    this.home = home;
    this.flags = List.of(flags);
    if (binary == null) {
      binary = Path.of("target/ingot").toAbsolutePath().toString();
      run(ROOT, "go", "build", "-o", binary, "./cmd/ingot");
    }
    start();
  }

  static void run(Path directory, String... command) throws Exception {
    Process child =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, child.waitFor(), output);
  }

  String address() {
    return address;
  }

  void start() throws Exception {
    List<String> command =
        new ArrayList<>(List.of(binary, "serve", "--data", "data", "--listen", address));
    command.addAll(flags);
    Path log = home.resolve("log");
    process =
        new ProcessBuilder(command).directory(home.toFile()).redirectError(log.toFile()).start();
    Matcher ready = READY.matcher("");
    while (!ready.reset(Files.readString(log)).find()) {
      assertTrue(process.isAlive(), Files.readString(log));
      Thread.sleep(10);
    }
    address = ready.group(1);
  }

  /** Freezes the process, which keeps its connections open. */
  void stall() throws Exception {
    run(home, "sh", "-c", "kill -STOP " + process.pid());
  }

  void kill() throws InterruptedException {
    process.destroyForcibly().waitFor();
  }

  void restart() throws Exception {
    kill();
    start();
  }
}
