package io.github.ingotdb;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.protobuf.ByteString;
import io.github.ingotdb.v1.Reject;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs clients/scenario.json. */
class ScenarioTest extends WithServer {
  private static final Gson GSON = new Gson();

  static Stream<Named<List<JsonObject>>> cases() throws IOException {
    JsonElement scenario =
        JsonParser.parseString(Files.readString(Server.ROOT.resolve("clients/scenario.json")));
    return objects(scenario.getAsJsonObject().get("cases")).stream()
        .map(c -> Named.of(text(c, "name"), objects(c.get("steps"))));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void scenario(List<JsonObject> steps) throws Exception {
    for (JsonObject step : steps) {
      if (text(step, "op").equals("import")) {
        runImport(step);
      } else if (step.has("error")) {
        assertEquals(
            "ERROR_REASON_" + text(step, "error"),
            assertThrows(IngotException.class, () -> run(step)).reason().name());
      } else {
        Object got = run(step);
        if (step.has("want")) {
          assertEquals(want(step), got, step.toString());
        }
      }
    }
  }

  private Object run(JsonObject step) {
    String key = step.has("key") ? text(step, "key") : null;
    return switch (text(step, "op")) {
      case "set" ->
          client.set(
              key,
              bytes(step.get("value")).orElseThrow(),
              options -> {
                if (step.has("ifMissing")) {
                  options.setIfMissing(true);
                }
                if (step.has("ttlMs")) {
                  options.setExpiry(
                      Expiries.after(Duration.ofMillis(step.get("ttlMs").getAsLong())));
                }
              });
      case "get" -> client.get(key);
      case "hset" -> client.hset(key, fields(step.get("fields")));
      case "hget" -> client.hget(key, text(step, "field"));
      case "hmget" -> client.hmget(key, texts(step.get("fields")));
      case "hgetall" -> client.hgetAll(key);
      case "incrby" -> client.incrBy(key, step.get("by").getAsLong());
      case "setbit" ->
          client.setBit(key, step.get("offset").getAsLong(), step.get("bit").getAsBoolean());
      case "bitcount" -> client.bitCount(key);
      case "del" -> client.del(texts(step.get("keys")));
      case "dbsize" -> client.dbSize();
      case "scan" -> client.scan(text(step, "match")).sorted().toList();
      case "ttl" ->
          client
              .ttl(key)
              .map(life -> life.ttl().isPresent() ? "expiring" : "persistent")
              .orElse("missing");
      default -> throw new AssertionError("unknown op in " + step);
    };
  }

  private static Object want(JsonObject step) {
    JsonElement want = step.get("want");
    return switch (text(step, "op")) {
      case "set", "setbit" -> want.getAsBoolean();
      case "get", "hget" -> bytes(want);
      case "hmget" -> want.getAsJsonArray().asList().stream().map(ScenarioTest::bytes).toList();
      case "hgetall" -> fields(want);
      case "scan" -> List.of(texts(want));
      case "ttl" -> want.getAsString();
      default -> want.getAsLong();
    };
  }

  private void runImport(JsonObject step) throws Exception {
    List<Reject> rejects = new CopyOnWriteArrayList<>();
    Importer.Builder builder =
        client
            .importer(texts(step.get("fields")))
            .onReject(rejects::add)
            .maxRejects(step.has("maxRejects") ? step.get("maxRejects").getAsLong() : 0)
            .importId(step.has("importId") ? text(step, "importId") : "");
    Importer.Producer<Exception> produce =
        importer -> {
          for (JsonObject item : objects(step.get("rows"))) {
            feed(importer, item);
          }
        };
    ImportSummary summary;
    if (step.has("error")) {
      var failure = assertThrows(ImportFailedException.class, () -> builder.run(produce));
      assertEquals("ERROR_REASON_" + text(step, "error"), failure.reason().name());
      summary = failure.summary();
    } else {
      summary = builder.run(produce);
    }
    if (step.has("want")) {
      for (var count : step.getAsJsonObject("want").entrySet()) {
        assertEquals(
            count.getValue().getAsLong(),
            ImportSummary.class.getMethod(count.getKey()).invoke(summary),
            count.getKey());
      }
    }
    JsonObject want = step.getAsJsonObject("rejects");
    assertEquals(want == null ? 0 : want.get("count").getAsInt(), rejects.size());
    if (want != null) {
      JsonObject first = want.getAsJsonObject("first");
      assertEquals(first.get("row").getAsLong(), rejects.get(0).getRow());
      assertEquals(text(first, "key"), rejects.get(0).getKey());
      assertEquals("REJECT_REASON_" + text(first, "reason"), rejects.get(0).getReason().name());
    }
  }

  private void feed(Importer importer, JsonObject item) throws Exception {
    if (item.has("flush")) {
      importer.flush();
    } else if (item.has("restartServer")) {
      server.restart();
    } else if (item.has("delete")) {
      importer.delete(text(item, "key"));
    } else {
      for (int n = 0; n < (item.has("count") ? item.get("count").getAsInt() : 1); n++) {
        String number = item.has("count") ? Integer.toString(n) : "#";
        Object[] values =
            item.getAsJsonArray("values").asList().stream()
                .map(
                    cell ->
                        cell.isJsonPrimitive()
                            ? cell.getAsString().replace("#", number)
                            : bytes(cell).orElse(null))
                .toArray();
        importer.add(text(item, "key").replace("#", number), values);
      }
    }
  }

  private static Optional<ByteString> bytes(JsonElement spelled) {
    if (spelled instanceof JsonObject object) {
      return object.has("hex")
          ? Optional.of(ByteString.fromHex(text(object, "hex")))
          : found(text(object, "repeat").repeat(object.get("times").getAsInt()));
    }
    return spelled.isJsonNull() ? Optional.empty() : found(spelled.getAsString());
  }

  private static Map<String, ByteString> fields(JsonElement spelled) {
    Map<String, ByteString> fields = new LinkedHashMap<>();
    spelled
        .getAsJsonObject()
        .asMap()
        .forEach((name, value) -> fields.put(name, bytes(value).orElseThrow()));
    return fields;
  }

  private static String text(JsonObject object, String name) {
    return object.get(name).getAsString();
  }

  private static String[] texts(JsonElement array) {
    return GSON.fromJson(array, String[].class);
  }

  private static List<JsonObject> objects(JsonElement array) {
    return List.of(GSON.fromJson(array, JsonObject[].class));
  }
}
