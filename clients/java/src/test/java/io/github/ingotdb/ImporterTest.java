package io.github.ingotdb;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.ingotdb.v1.AdminServiceGrpc;
import io.github.ingotdb.v1.ErrorReason;
import io.github.ingotdb.v1.GetImportRequest;
import io.github.ingotdb.v1.ImportMode;
import io.github.ingotdb.v1.ImportServiceGrpc;
import io.github.ingotdb.v1.ListImportsRequest;
import io.github.ingotdb.v1.Reject;
import io.grpc.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class ImporterTest extends WithServer {
  private static final Duration NEVER = Duration.ofHours(1);

  @Test
  void aLoneRowGoesAfterTheLinger() throws Exception {
    client
        .importer("f")
        .run(
            importer -> {
              importer.add("k", "v");
              eventually(() -> client.exists("k") == 1);
            });
  }

  @Test
  void flushedRowsOutliveACrashThatFailsAnImportWithoutId() throws Exception {
    try (Importer importer = client.importer("f").linger(NEVER).open()) {
      IntStream.range(0, 1000).forEach(i -> importer.add("k" + i, i));
      assertEquals(1000, importer.flush().nextRow());
      server.restart();
      assertEquals(
          1000, assertThrows(ImportFailedException.class, importer::finish).summary().nextRow());
    }
    assertEquals(1000, client.dbSize());
  }

  @Test
  void closingWithoutFinishCancelsAndSaysSo() throws Exception {
    Importer importer = client.importer("f").importId("job").linger(NEVER).open();
    importer.add("sent", "v");
    importer.flush();
    importer.add("buffered", "v");
    assertThrows(IllegalStateException.class, importer::close);
    eventually(
        () ->
            client
                    .call(
                        AdminServiceGrpc.getListImportsMethod(),
                        ListImportsRequest.getDefaultInstance())
                    .getImportsCount()
                == 0);
    var request = GetImportRequest.newBuilder().setImportId("job").build();
    assertFalse(client.call(ImportServiceGrpc.getGetImportMethod(), request).getFinished());
    assertEquals(List.of("sent"), client.scan("*").toList());
  }

  @Test
  void resumePassesOverMoreRowsThanTheWindowHolds() {
    List<Reject> rejects = new CopyOnWriteArrayList<>();
    Importer.Builder job =
        client.importer("f").importId("job").resume().maxRejects(1).onReject(rejects::add);
    job.run(importer -> addBadAndLargeRows(importer, 300, "old"));
    ImportSummary summary = job.run(importer -> addBadAndLargeRows(importer, 301, "new"));
    assertEquals(
        List.of(301L, 301L, 1), List.of(summary.written(), summary.passedOver(), rejects.size()));
    assertEquals(found("old".repeat(30_000)), client.hget("k299", "f"));
    assertEquals(found("new".repeat(30_000)), client.hget("k300", "f"));
    assertEquals(302, client.getImport("job").orElseThrow().nextRow());
    assertEquals(Optional.empty(), client.getImport("other"));
  }

  private static void addBadAndLargeRows(Importer importer, int count, String text) {
    importer.add("bad", (Object) null);
    IntStream.range(0, count).forEach(i -> importer.add("k" + i, text.repeat(30_000)));
  }

  @Test
  void aStalledServerHoldsTheProducerBack() {
    client.dbSize();
    AtomicLong added = new AtomicLong();
    Importer.Producer<Exception> produce =
        importer -> {
          server.stall();
          while (added.incrementAndGet() < 1000) {
            importer.add("k" + added, (Object) new byte[100_000]);
          }
        };
    var failure =
        assertThrows(
            ImportFailedException.class,
            () -> client.importer("f").timeout(Duration.ofSeconds(2)).run(produce));
    assertEquals(Status.Code.DEADLINE_EXCEEDED, failure.code());
    assertTrue(added.get() > 100 && added.get() < 250, added + " rows were taken");
  }

  @Test
  void theServersErrorReachesAProducerThatNeverFlushes() {
    Importer.Producer<Exception> produce =
        importer -> {
          importer.add("bad", (Object) null);
          while (true) {
            importer.add("good", "v");
            Thread.sleep(10);
          }
        };
    var failure =
        assertThrows(ImportFailedException.class, () -> client.importer("f").run(produce));
    assertEquals(ErrorReason.ERROR_REASON_TOO_MANY_REJECTS, failure.reason());
  }

  @Test
  void aFlushFailsWhenItsRowsEndTheImport() {
    for (int i = 0; i < 20; i++) {
      Importer importer = client.importer("f").open();
      importer.add("bad", (Object) null);
      var failure = assertThrows(ImportFailedException.class, importer::flush);
      assertEquals(ErrorReason.ERROR_REASON_TOO_MANY_REJECTS, failure.reason());
      importer.abort();
    }
  }

  @Test
  void aFailingCallbackFailsTheImport() {
    Importer.Builder job =
        client
            .importer("f")
            .maxRejects(-1)
            .onReject(
                reject -> {
                  throw new ArithmeticException();
                });
    assertThrows(
        ArithmeticException.class, () -> job.run(importer -> importer.add("bad", (Object) null)));
  }

  @Test
  void aRefusedRowHarmsNoOther() {
    client
        .importer("a", "b")
        .run(
            importer -> {
              importer.add("k1", "é", 1);
              for (Executable refused :
                  List.<Executable>of(
                      () -> importer.add("k", "one"),
                      () -> importer.add("k", null, new Object()),
                      () -> importer.add("\ud800", "x", "y"),
                      () -> importer.addExpiring("k", Duration.ZERO, null, "y"),
                      () -> importer.add("k", null, new byte[64 << 20]))) {
                assertThrows(IllegalArgumentException.class, refused);
              }
              importer.add("k2", "x", null);
            });
    assertEquals(
        Map.of("k1", Map.of("a", utf8("é"), "b", utf8("1")), "k2", Map.of("a", utf8("x")))
            .entrySet(),
        client.exportRows("*").collect(Collectors.toSet()));
  }

  @Test
  void cellsFromManyThreadsKeepTheirPlaceAcrossBatches() {
    Function<Integer, String> cell =
        i -> i % 7 == 0 ? null : List.of("x", "é", "😀").get(i % 3).repeat(i % 90);
    client
        .importer("a", "id")
        .run(
            importer ->
                IntStream.range(0, 30_000)
                    .parallel()
                    .forEach(i -> importer.add("" + i, cell.apply(i), i)));
    assertEquals(30_000, client.dbSize());
    client
        .exportRows("*")
        .forEach(
            row -> {
              String want = cell.apply(Integer.valueOf(row.getKey()));
              assertEquals(want == null ? null : utf8(want), row.getValue().get("a"));
            });
  }

  @Test
  void options() {
    Instant future = Instant.parse("2100-01-01T00:00:00Z");
    client.hset("kept", Map.of("v", 5, "other", "x"));
    client.hset("gone", Map.of("v", 5));
    ImportSummary summary =
        client
            .importer("v")
            .mode(ImportMode.IMPORT_MODE_MERGE)
            .versionField("v")
            .keyExpiry(Expiries.at(future))
            .fieldTtl("v", Duration.ofMinutes(10))
            .run(
                importer -> {
                  importer.add("kept", 6);
                  importer.addExpiring("ttl", Duration.ofMinutes(1), 1);
                  importer.addExpiring("at", future.plusSeconds(1), 1);
                  importer.delete("kept", 5);
                  importer.delete("gone", 5);
                });
    assertEquals(
        List.of(3L, 1L, 1L), List.of(summary.written(), summary.skipped(), summary.deleted()));
    assertEquals(Map.of("v", utf8("6"), "other", utf8("x")), client.hgetAll("kept"));
    assertEquals(Optional.of(future), client.ttl("kept").flatMap(TimeToLive::at));
    assertEquals(Optional.of(future.plusSeconds(1)), client.ttl("at").flatMap(TimeToLive::at));
    assertEquals(1, minutesLeft(client.ttl("ttl")));
    assertEquals(10, minutesLeft(client.httl("kept", "v").get(0)));
  }

  private static long minutesLeft(Optional<TimeToLive> life) {
    return life.flatMap(TimeToLive::ttl).orElseThrow().plusSeconds(30).toMinutes();
  }
}
