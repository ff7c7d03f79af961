package io.github.ingotdb;

import io.github.ingotdb.v1.CopyRequest;
import io.github.ingotdb.v1.DbSizeRequest;
import io.github.ingotdb.v1.DelRequest;
import io.github.ingotdb.v1.DeleteMatchingRequest;
import io.github.ingotdb.v1.ExistsRequest;
import io.github.ingotdb.v1.ExpireOutcome;
import io.github.ingotdb.v1.ExpireRequest;
import io.github.ingotdb.v1.Expiry;
import io.github.ingotdb.v1.FlushAllRequest;
import io.github.ingotdb.v1.KeyType;
import io.github.ingotdb.v1.KeysServiceGrpc;
import io.github.ingotdb.v1.PersistRequest;
import io.github.ingotdb.v1.RenameRequest;
import io.github.ingotdb.v1.ScanRequest;
import io.github.ingotdb.v1.ScanResponse;
import io.github.ingotdb.v1.TtlRequest;
import io.github.ingotdb.v1.TypeRequest;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Commands on keys of any type. keys.proto says what each does. */
public interface KeyCommands extends Commands {
  /** Deletes keys atomically, and returns how many existed. */
  default long del(String... keys) {
    return call(
            KeysServiceGrpc.getDelMethod(),
            DelRequest.newBuilder().addAllKeys(List.of(keys)).build())
        .getDeleted();
  }

  /** Counts the keys that exist. */
  default long exists(String... keys) {
    var request = ExistsRequest.newBuilder().addAllKeys(List.of(keys));
    return call(KeysServiceGrpc.getExistsMethod(), request.build()).getCount();
  }

  /** Tells what a key holds. */
  default KeyType type(String key) {
    return call(KeysServiceGrpc.getTypeMethod(), TypeRequest.newBuilder().setKey(key).build())
        .getKeyType();
  }

  /** Sets a key's deadline. */
  default ExpireOutcome expire(String key, Expiry expiry) {
    var request = ExpireRequest.newBuilder().setKey(key).setExpiry(expiry);
    return call(KeysServiceGrpc.getExpireMethod(), request.build()).getOutcome();
  }

  /** Reads a key's deadline: empty for a missing key. */
  default Optional<TimeToLive> ttl(String key) {
    return TimeToLive.of(
        call(KeysServiceGrpc.getTtlMethod(), TtlRequest.newBuilder().setKey(key).build())
            .getLifetime());
  }

  /** Removes a key's deadline. */
  default ExpireOutcome persist(String key) {
    return call(KeysServiceGrpc.getPersistMethod(), PersistRequest.newBuilder().setKey(key).build())
        .getOutcome();
  }

  /** Moves a value, with its deadlines, to another key. */
  default void rename(String key, String destination) {
    call(
        KeysServiceGrpc.getRenameMethod(),
        RenameRequest.newBuilder().setKey(key).setDestination(destination).build());
  }

  /** Copies a value, with its deadlines, to another key. Returns whether it did. */
  default boolean copy(String key, String destination, boolean replace) {
    var request =
        CopyRequest.newBuilder().setKey(key).setDestination(destination).setReplace(replace);
    return call(KeysServiceGrpc.getCopyMethod(), request.build()).getCopied();
  }

  /** Counts the keys. */
  default long dbSize() {
    return call(KeysServiceGrpc.getDbSizeMethod(), DbSizeRequest.getDefaultInstance()).getCount();
  }

  /** Deletes every key and forgets every import id. {@code confirm} must be true. */
  default void flushAll(boolean confirm) {
    call(
        KeysServiceGrpc.getFlushAllMethod(),
        FlushAllRequest.newBuilder().setConfirm(confirm).build());
  }

  /** Deletes the keys that match a glob, not atomically, and returns how many. */
  default long deleteMatching(String pattern) {
    var request = DeleteMatchingRequest.newBuilder().setPattern(pattern);
    return call(KeysServiceGrpc.getDeleteMatchingMethod(), request.build()).getDeleted();
  }

  /** Streams the keys that match a glob, reading a page at a time. */
  default Stream<String> scan(String pattern) {
    var request = ScanRequest.newBuilder().setPattern(pattern);
    Function<String, ScanResponse> read =
        cursor -> call(KeysServiceGrpc.getScanMethod(), request.setCursor(cursor).build());
    return Stream.iterate(
            read.apply(""),
            Objects::nonNull,
            page -> page.getCursor().isEmpty() ? null : read.apply(page.getCursor()))
        .flatMap(page -> page.getKeysList().stream());
  }
}
