package io.github.ingotdb;

import static io.github.ingotdb.v1.ExpireOutcome.EXPIRE_OUTCOME_DELETED;
import static io.github.ingotdb.v1.ExpireOutcome.EXPIRE_OUTCOME_MISSING;
import static io.github.ingotdb.v1.ExpireOutcome.EXPIRE_OUTCOME_UPDATED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import io.github.ingotdb.v1.BitOperator;
import io.github.ingotdb.v1.ErrorReason;
import io.github.ingotdb.v1.Guard;
import io.github.ingotdb.v1.HLenRequest;
import io.github.ingotdb.v1.IncrByRequest;
import io.github.ingotdb.v1.KeyType;
import io.github.ingotdb.v1.Operation;
import io.github.ingotdb.v1.TransactionRequest;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Status;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest extends WithServer {
  private static final Instant FUTURE = Instant.parse("2100-01-02T03:04:05.678Z");

  @Test
  void hashes() {
    assertFalse(client.hset("h", Map.of("a", 1), o -> o.setIfKeyExists(true)).getWritten());
    assertEquals(3, client.hset("h", Map.of("a", 1, "b", "two", "c", new byte[0])));
    assertEquals(Set.of("a", "b", "c"), Set.copyOf(client.hkeys("h")));
    assertEquals(3, client.hlen("h"));
    assertFalse(client.hexists("h", "z"));
    assertEquals(1, client.hincrBy("h", "a", 0));
    assertEquals(new BigDecimal("1.5"), client.hincrByFloat("h", "a", 0.5));
    assertEquals(
        List.of(EXPIRE_OUTCOME_UPDATED, EXPIRE_OUTCOME_MISSING),
        client.hexpire("h", Expiries.at(FUTURE), "a", "z"));
    assertEquals(List.of(found("two")), client.hgetEx("h", Expiries.at(FUTURE), "b"));
    assertEquals(Optional.of(FUTURE), client.httl("h", "b").get(0).orElseThrow().at());
    assertEquals(List.of(EXPIRE_OUTCOME_UPDATED), client.hpersist("h", "a"));
    assertEquals(
        List.of(Optional.of(Map.of("c", utf8(""))), Optional.empty()),
        client.getRows(List.of("h", "none"), List.of("z", "c")));
    assertEquals(List.of(found("1.5"), Optional.empty()), client.hgetDel("h", "a", "z"));
    assertEquals(1, client.hdel("h", "c"));
    assertEquals(Map.of("b", utf8("two")), client.hgetAll("h", Expiries.at(FUTURE)));
    assertEquals(EXPIRE_OUTCOME_UPDATED, client.persist("h"));
  }

  @Test
  void stringsAndKeys() {
    client.mset(Map.of("a", "text", "b", 1));
    assertEquals(List.of(found("text"), Optional.empty()), client.mget("a", "z"));
    assertEquals(5, client.append("a", "!"));
    assertEquals(5, client.setRange("a", 0, "T"));
    assertEquals(5, client.strlen("a"));
    assertEquals(utf8("T"), client.getRange("a", 0, 0));
    assertEquals(found("Text!"), client.getSet("a", "x"));
    assertEquals(found("x"), client.getEx("a", Expiries.PERSIST));
    assertFalse(client.delIfEqual("a", "y"));
    assertTrue(client.copy("a", "c", false));
    client.rename("c", "d");
    assertEquals(KeyType.KEY_TYPE_STRING, client.type("d"));
    assertEquals(
        EXPIRE_OUTCOME_DELETED, client.expire("d", Expiries.after(Duration.ofMillis(-1500))));
    assertEquals(1, client.exists("a", "c", "d"));
    assertEquals(new BigDecimal("1.25"), client.incrByFloat("b", 0.25));
    assertEquals(found("x"), client.getDel("a"));
    assertEquals(1, client.deleteMatching("b*"));
    client.set("k", "v");
    client.flushAll(true);
    assertEquals(0, client.info().getKeys());
  }

  @Test
  void bitmaps() {
    assertEquals(3, client.setBits("a", true, 0, 9, 10));
    client.setBit("b", 9, true);
    assertTrue(client.getBit("a", 9));
    assertEquals(List.of(true, false), client.getBits("a", 0, 1));
    assertEquals(OptionalLong.of(0), client.bitPos("a", true));
    assertEquals(OptionalLong.empty(), client.bitPos("z", true));
    assertEquals(1, client.countBits(BitOperator.BIT_OPERATOR_AND, "a", "b"));
    assertEquals(2, client.bitOp(BitOperator.BIT_OPERATOR_XOR, "x", "a", "b"));
    assertEquals(Optional.of(ByteString.fromHex("8020")), client.get("x"));
  }

  @Test
  void listingsSpanPages() {
    Map<String, ByteString> wide =
        IntStream.range(0, 3000)
            .boxed()
            .collect(Collectors.toMap(i -> "f" + i, i -> utf8("x".repeat(1000))));
    long[] offsets = LongStream.range(0, 250_000).map(i -> 2 * i).toArray();
    client.hset("wide", wide);
    client.mset(wide);
    client.setBits("bits", true, offsets);
    assertEquals(wide.entrySet(), client.hscan("wide", "*").collect(Collectors.toSet()));
    assertEquals(wide.keySet(), client.scan("f*").collect(Collectors.toSet()));
    assertTrue(Arrays.equals(offsets, client.listBits("bits").toArray()));
    assertEquals(List.of(Map.entry("wide", wide)), client.exportRows("*").toList());
  }

  @Test
  void batchesAndTransactions() {
    Operation add =
        Operation.newBuilder().setIncrBy(IncrByRequest.newBuilder().setKey("n")).build();
    Operation wrong = Operation.newBuilder().setHLen(HLenRequest.newBuilder().setKey("n")).build();
    var failure = assertThrows(IngotException.class, () -> client.batch(List.of(add, wrong, add)));
    assertEquals(ErrorReason.ERROR_REASON_WRONG_TYPE, failure.reason());
    var request =
        TransactionRequest.newBuilder()
            .addGuards(Guard.newBuilder().setKey("n").setExists(true))
            .addOnSuccess(add);
    assertEquals(3, client.transaction(request.build()).getResults(0).getIncrBy().getValue());
  }

  @Test
  void badTextIsRefusedBeforeSending() {
    assertThrows(IllegalArgumentException.class, () -> client.set("\ud800", "v"));
    assertThrows(IllegalArgumentException.class, () -> client.hset("k", Map.of("\udc00", "v")));
    assertThrows(IllegalArgumentException.class, () -> client.set("k", "\ud800"));
    assertEquals(0, client.dbSize());
  }

  @Test
  void deadline() throws Exception {
    client.dbSize();
    server.stall();
    IngotClient hurried = client.withTimeout(Duration.ofMillis(100));
    var failure =
        assertThrows(IngotException.class, () -> eventually(() -> hurried.incrBy("n", 1) < 0));
    assertEquals(Status.Code.DEADLINE_EXCEEDED, failure.code());
    assertEquals(ErrorReason.ERROR_REASON_OUTCOME_UNKNOWN, failure.reason());
  }

  @Test
  void onlySafeCallsAreRetried() throws Exception {
    client.dbSize();
    server.kill();
    var read = CompletableFuture.runAsync(() -> client.get("k"));
    assertEquals(
        Status.Code.UNAVAILABLE,
        assertThrows(IngotException.class, () -> client.incrBy("n", 1)).code());
    Thread.sleep(100);
    assertFalse(read.isDone());
  }

  @Test
  void writesWorkSoonAfterAnOutage() throws Exception {
    server.kill();
    assertThrows(IngotException.class, () -> client.set("k", "v"));
    server.start();
    assertEquals(Optional.empty(), client.get("k"));
    assertEquals(1, client.incrBy("n", 1));
  }

  @Test
  void tlsAndTokens(@TempDir Path files) throws Exception {
    String make =
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    Server.run(files, make.split(" "));
    String token = "a-token-for-writing-0123456789";
    Files.writeString(files.resolve("tokens"), "write " + token + "\n");
    server.kill();
    server =
        new Server(
            files,
            "--tls-cert cert --tls-key key --tls-client-ca cert --token-file tokens".split(" "));
    File cert = files.resolve("cert").toFile();
    var tls =
        TlsChannelCredentials.newBuilder()
            .trustManager(cert)
            .keyManager(cert, files.resolve("key").toFile())
            .build();

    try (IngotClient known = IngotClient.connect(server.address(), tls, token);
        IngotClient unknown = IngotClient.connect(server.address(), tls, null)) {
      known.importer("f").run(importer -> importer.add("k", "v"));
      assertEquals(found("v"), known.hget("k", "f"));
      assertEquals(
          ErrorReason.ERROR_REASON_UNAUTHENTICATED,
          assertThrows(IngotException.class, unknown::dbSize).reason());
    }
    String notLoopback = server.address().replace("127.0.0.1", "0.0.0.0");
    assertThrows(
        IllegalArgumentException.class,
        () -> IngotClient.connect(notLoopback, InsecureChannelCredentials.create(), token));
  }
}
