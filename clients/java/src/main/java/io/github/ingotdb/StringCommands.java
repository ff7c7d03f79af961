package io.github.ingotdb;

import com.google.protobuf.ByteString;
import io.github.ingotdb.v1.AppendRequest;
import io.github.ingotdb.v1.DelExRequest;
import io.github.ingotdb.v1.Expiry;
import io.github.ingotdb.v1.GetDelRequest;
import io.github.ingotdb.v1.GetExRequest;
import io.github.ingotdb.v1.GetRangeRequest;
import io.github.ingotdb.v1.GetRequest;
import io.github.ingotdb.v1.IncrByFloatRequest;
import io.github.ingotdb.v1.IncrByRequest;
import io.github.ingotdb.v1.IncrByResponse;
import io.github.ingotdb.v1.MGetRequest;
import io.github.ingotdb.v1.MSetRequest;
import io.github.ingotdb.v1.SetRangeRequest;
import io.github.ingotdb.v1.SetRequest;
import io.github.ingotdb.v1.StrLenRequest;
import io.github.ingotdb.v1.StringsServiceGrpc;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Commands on strings. strings.proto says what each does. */
public interface StringCommands extends Commands {
  /** Stores a value. */
  default void set(String key, Object value) {
    set(key, value, options -> {});
  }

  /**
   * Stores a value with options, as in {@code o -> o.setIfMissing(true)}. Returns whether it was
   * written.
   */
  default boolean set(String key, Object value, Consumer<SetRequest.Builder> options) {
    var request = SetRequest.newBuilder().setKey(key).setValue(Values.encode(value));
    options.accept(request);
    return call(StringsServiceGrpc.getSetMethod(), request.build()).getWritten();
  }

  /** Stores a value, and returns the old one. */
  default Optional<ByteString> getSet(String key, Object value) {
    var request = SetRequest.newBuilder().setKey(key).setValue(Values.encode(value));
    request.setReturnPrevious(true).setBinary(true);
    return Values.decode(call(StringsServiceGrpc.getSetMethod(), request.build()).getPrevious());
  }

  /** Reads a value. */
  default Optional<ByteString> get(String key) {
    var request = GetRequest.newBuilder().setKey(key).setBinary(true);
    return Values.decode(call(StringsServiceGrpc.getGetMethod(), request.build()).getValue());
  }

  /** Reads a value and changes its deadline. */
  default Optional<ByteString> getEx(String key, Expiry expiry) {
    var request = GetExRequest.newBuilder().setKey(key).setExpiry(expiry).setBinary(true);
    return Values.decode(call(StringsServiceGrpc.getGetExMethod(), request.build()).getValue());
  }

  /** Reads a value and deletes it. */
  default Optional<ByteString> getDel(String key) {
    var request = GetDelRequest.newBuilder().setKey(key).setBinary(true);
    return Values.decode(call(StringsServiceGrpc.getGetDelMethod(), request.build()).getValue());
  }

  /** Reads several values. */
  default List<Optional<ByteString>> mget(String... keys) {
    var request = MGetRequest.newBuilder().addAllKeys(List.of(keys)).setBinary(true);
    return Values.decode(call(StringsServiceGrpc.getMGetMethod(), request.build()).getValuesList());
  }

  /** Stores several values atomically. */
  default void mset(Map<String, ?> values) {
    var request = MSetRequest.newBuilder();
    values.forEach(
        (key, value) -> request.addEntriesBuilder().setKey(key).setValue(Values.encode(value)));
    call(StringsServiceGrpc.getMSetMethod(), request.build());
  }

  /** Adds bytes to the end, and returns the new length. */
  default long append(String key, Object value) {
    var request = AppendRequest.newBuilder().setKey(key).setValue(Values.encode(value));
    return call(StringsServiceGrpc.getAppendMethod(), request.build()).getLength();
  }

  /** Gives the length in bytes. */
  default long strlen(String key) {
    return call(
            StringsServiceGrpc.getStrLenMethod(), StrLenRequest.newBuilder().setKey(key).build())
        .getLength();
  }

  /**
   * Reads the bytes from {@code start} through {@code end}. Negative indexes count from the end.
   */
  default ByteString getRange(String key, long start, long end) {
    var request =
        GetRangeRequest.newBuilder().setKey(key).setStart(start).setEnd(end).setBinary(true);
    return call(StringsServiceGrpc.getGetRangeMethod(), request.build()).getValue().getBinary();
  }

  /** Overwrites a range of bytes, and returns the new length. */
  default long setRange(String key, long offset, Object value) {
    var request =
        SetRangeRequest.newBuilder().setKey(key).setOffset(offset).setValue(Values.encode(value));
    return call(StringsServiceGrpc.getSetRangeMethod(), request.build()).getLength();
  }

  /** Adds to an integer, and returns the sum. */
  default long incrBy(String key, long increment) {
    return incrBy(key, increment, options -> {}).getValue();
  }

  /** Adds to an integer with options: an expiry, or bounds. */
  default IncrByResponse incrBy(
      String key, long increment, Consumer<IncrByRequest.Builder> options) {
    var request = IncrByRequest.newBuilder().setKey(key).setIncrement(increment);
    options.accept(request);
    return call(StringsServiceGrpc.getIncrByMethod(), request.build());
  }

  /** Adds to a decimal number, and returns the sum. */
  default BigDecimal incrByFloat(String key, Number increment) {
    var request = IncrByFloatRequest.newBuilder().setKey(key).setIncrement(Values.text(increment));
    return new BigDecimal(
        call(StringsServiceGrpc.getIncrByFloatMethod(), request.build()).getValue());
  }

  /** Deletes a key if it has this value, as releasing a lock needs. */
  default boolean delIfEqual(String key, Object value) {
    var request = DelExRequest.newBuilder().setKey(key).setIfEqual(Values.encode(value));
    return call(StringsServiceGrpc.getDelExMethod(), request.build()).getDeleted();
  }
}
