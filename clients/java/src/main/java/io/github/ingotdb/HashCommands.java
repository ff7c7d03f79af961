package io.github.ingotdb;

import com.google.protobuf.ByteString;
import io.github.ingotdb.v1.ExpireOutcome;
import io.github.ingotdb.v1.Expiry;
import io.github.ingotdb.v1.GetRowsRequest;
import io.github.ingotdb.v1.HDelRequest;
import io.github.ingotdb.v1.HExistsRequest;
import io.github.ingotdb.v1.HExpireRequest;
import io.github.ingotdb.v1.HGetAllRequest;
import io.github.ingotdb.v1.HGetDelRequest;
import io.github.ingotdb.v1.HGetExRequest;
import io.github.ingotdb.v1.HGetRequest;
import io.github.ingotdb.v1.HIncrByFloatRequest;
import io.github.ingotdb.v1.HIncrByRequest;
import io.github.ingotdb.v1.HKeysRequest;
import io.github.ingotdb.v1.HLenRequest;
import io.github.ingotdb.v1.HMGetRequest;
import io.github.ingotdb.v1.HPersistRequest;
import io.github.ingotdb.v1.HScanRequest;
import io.github.ingotdb.v1.HScanResponse;
import io.github.ingotdb.v1.HSetRequest;
import io.github.ingotdb.v1.HSetResponse;
import io.github.ingotdb.v1.HTtlRequest;
import io.github.ingotdb.v1.HashServiceGrpc;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Commands on hashes. hash.proto says what each does. */
public interface HashCommands extends Commands {
  /** Sets fields, and returns how many are new. */
  default long hset(String key, Map<String, ?> fields) {
    return hset(key, fields, options -> {}).getAdded();
  }

  /** Sets fields with options, as in {@code o -> o.setIfKeyExists(true)}. */
  default HSetResponse hset(
      String key, Map<String, ?> fields, Consumer<HSetRequest.Builder> options) {
    var request = HSetRequest.newBuilder().setKey(key);
    fields.forEach(
        (name, value) -> request.addFieldsBuilder().setName(name).setBinary(Values.bytes(value)));
    options.accept(request);
    return call(HashServiceGrpc.getHSetMethod(), request.build());
  }

  /** Reads one field. */
  default Optional<ByteString> hget(String key, String field) {
    var request = HGetRequest.newBuilder().setKey(key).setField(field).setBinary(true);
    return Values.decode(call(HashServiceGrpc.getHGetMethod(), request.build()).getValue());
  }

  /** Reads several fields. */
  default List<Optional<ByteString>> hmget(String key, String... fields) {
    var request =
        HMGetRequest.newBuilder().setKey(key).addAllFields(List.of(fields)).setBinary(true);
    return Values.decode(call(HashServiceGrpc.getHMGetMethod(), request.build()).getValuesList());
  }

  /** Reads every field. A missing key gives an empty map. */
  default Map<String, ByteString> hgetAll(String key) {
    return readAll(HGetAllRequest.newBuilder().setKey(key));
  }

  /** Reads every field, and changes the key's deadline in the same atomic step. */
  default Map<String, ByteString> hgetAll(String key, Expiry keyExpiry) {
    return readAll(HGetAllRequest.newBuilder().setKey(key).setKeyExpiry(keyExpiry));
  }

  private Map<String, ByteString> readAll(HGetAllRequest.Builder request) {
    Map<String, ByteString> hash = new LinkedHashMap<>();
    call(HashServiceGrpc.getHGetAllMethod(), request.setBinary(true).build())
        .getFieldsList()
        .forEach(field -> hash.put(field.getName(), field.getBinary()));
    return hash;
  }

  /** Reads fields and changes their deadlines. */
  default List<Optional<ByteString>> hgetEx(String key, Expiry fieldExpiry, String... fields) {
    var request = HGetExRequest.newBuilder().setKey(key).addAllFields(List.of(fields));
    request.setFieldExpiry(fieldExpiry).setBinary(true);
    return Values.decode(call(HashServiceGrpc.getHGetExMethod(), request.build()).getValuesList());
  }

  /** Reads fields and deletes them. */
  default List<Optional<ByteString>> hgetDel(String key, String... fields) {
    var request =
        HGetDelRequest.newBuilder().setKey(key).addAllFields(List.of(fields)).setBinary(true);
    return Values.decode(call(HashServiceGrpc.getHGetDelMethod(), request.build()).getValuesList());
  }

  /** Deletes fields, and returns how many existed. */
  default long hdel(String key, String... fields) {
    var request = HDelRequest.newBuilder().setKey(key).addAllFields(List.of(fields));
    return call(HashServiceGrpc.getHDelMethod(), request.build()).getDeleted();
  }

  /** Tells whether a field exists. */
  default boolean hexists(String key, String field) {
    var request = HExistsRequest.newBuilder().setKey(key).setField(field);
    return call(HashServiceGrpc.getHExistsMethod(), request.build()).getExists();
  }

  /** Counts the fields. */
  default long hlen(String key) {
    return call(HashServiceGrpc.getHLenMethod(), HLenRequest.newBuilder().setKey(key).build())
        .getCount();
  }

  /** Lists the field names. */
  default List<String> hkeys(String key) {
    return call(HashServiceGrpc.getHKeysMethod(), HKeysRequest.newBuilder().setKey(key).build())
        .getFieldsList();
  }

  /** Adds to an integer field, and returns the sum. */
  default long hincrBy(String key, String field, long increment) {
    var request = HIncrByRequest.newBuilder().setKey(key).setField(field).setIncrement(increment);
    return call(HashServiceGrpc.getHIncrByMethod(), request.build()).getValue();
  }

  /** Adds to a decimal field, and returns the sum. */
  default BigDecimal hincrByFloat(String key, String field, Number increment) {
    var request =
        HIncrByFloatRequest.newBuilder()
            .setKey(key)
            .setField(field)
            .setIncrement(Values.text(increment));
    return new BigDecimal(
        call(HashServiceGrpc.getHIncrByFloatMethod(), request.build()).getValue());
  }

  /** Sets the deadlines of fields. */
  default List<ExpireOutcome> hexpire(String key, Expiry expiry, String... fields) {
    var request =
        HExpireRequest.newBuilder()
            .setKey(key)
            .addAllFields(List.of(fields))
            .setFieldExpiry(expiry);
    return call(HashServiceGrpc.getHExpireMethod(), request.build()).getOutcomesList();
  }

  /** Reads the deadlines of fields: empty for a missing one. */
  default List<Optional<TimeToLive>> httl(String key, String... fields) {
    var request = HTtlRequest.newBuilder().setKey(key).addAllFields(List.of(fields));
    return call(HashServiceGrpc.getHTtlMethod(), request.build()).getLifetimesList().stream()
        .map(TimeToLive::of)
        .toList();
  }

  /** Removes the deadlines of fields. */
  default List<ExpireOutcome> hpersist(String key, String... fields) {
    var request = HPersistRequest.newBuilder().setKey(key).addAllFields(List.of(fields));
    return call(HashServiceGrpc.getHPersistMethod(), request.build()).getOutcomesList();
  }

  /** Reads the same fields of many hashes: empty for a missing key. */
  default List<Optional<Map<String, ByteString>>> getRows(List<String> keys, List<String> fields) {
    var request = GetRowsRequest.newBuilder().addAllKeys(keys).addAllFields(fields).setBinary(true);
    return call(HashServiceGrpc.getGetRowsMethod(), request.build()).getRowsList().stream()
        .map(
            row ->
                Values.optional(
                    row.getExists(),
                    Values.cells(fields, row.getBinaryValuesList(), row.getNullsList())))
        .toList();
  }

  /** Streams the fields of a hash whose names match a glob, reading a page at a time. */
  default Stream<Map.Entry<String, ByteString>> hscan(String key, String pattern) {
    var request = HScanRequest.newBuilder().setKey(key).setPattern(pattern).setBinary(true);
    Function<String, HScanResponse> read =
        cursor -> call(HashServiceGrpc.getHScanMethod(), request.setCursor(cursor).build());
    return Stream.iterate(
            read.apply(""),
            Objects::nonNull,
            page -> page.getCursor().isEmpty() ? null : read.apply(page.getCursor()))
        .flatMap(page -> page.getFieldsList().stream())
        .map(field -> Map.entry(field.getName(), field.getBinary()));
  }
}
