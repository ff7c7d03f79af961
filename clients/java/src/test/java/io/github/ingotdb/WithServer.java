package io.github.ingotdb;

import com.google.protobuf.ByteString;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty server and a client of it. */
@Timeout(120)
abstract class WithServer {
  @TempDir Path home;
  Server server;
  IngotClient client;

  @BeforeEach
  void start() throws Exception {
    server = new Server(home);
    client = IngotClient.connect(server.address());
  }

  @AfterEach
  void stop() throws InterruptedException {
    client.close();
    server.kill();
  }

  static ByteString utf8(String text) {
    return ByteString.copyFromUtf8(text);
  }

  static Optional<ByteString> found(String text) {
    return Optional.of(utf8(text));
  }

  static void eventually(BooleanSupplier holds) throws InterruptedException {
    while (!holds.getAsBoolean()) {
      Thread.sleep(10);
    }
  }
}
