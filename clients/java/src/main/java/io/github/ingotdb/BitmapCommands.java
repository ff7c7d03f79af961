package io.github.ingotdb;

import io.github.ingotdb.v1.BitCountRequest;
import io.github.ingotdb.v1.BitOpRequest;
import io.github.ingotdb.v1.BitOperator;
import io.github.ingotdb.v1.BitPosRequest;
import io.github.ingotdb.v1.BitPosResponse;
import io.github.ingotdb.v1.BitmapServiceGrpc;
import io.github.ingotdb.v1.GetBitRequest;
import io.github.ingotdb.v1.GetBitsRequest;
import io.github.ingotdb.v1.ListBitsRequest;
import io.github.ingotdb.v1.ListBitsResponse;
import io.github.ingotdb.v1.QueryRequest;
import io.github.ingotdb.v1.SetBitRequest;
import io.github.ingotdb.v1.SetBitsRequest;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Commands on bitmaps. bitmap.proto says what each does. */
public interface BitmapCommands extends Commands {
  /** Sets or clears one bit, and returns what it was. */
  default boolean setBit(String key, long offset, boolean value) {
    var request = SetBitRequest.newBuilder().setKey(key).setOffset(offset).setValue(value);
    return call(BitmapServiceGrpc.getSetBitMethod(), request.build()).getPrevious();
  }

  /** Reads one bit. */
  default boolean getBit(String key, long offset) {
    var request = GetBitRequest.newBuilder().setKey(key).setOffset(offset);
    return call(BitmapServiceGrpc.getGetBitMethod(), request.build()).getValue();
  }

  /** Sets or clears many bits atomically, and returns how many changed. */
  default long setBits(String key, boolean value, long... offsets) {
    var request = SetBitsRequest.newBuilder().setKey(key).setValue(value);
    LongStream.of(offsets).forEach(request::addOffsets);
    return call(BitmapServiceGrpc.getSetBitsMethod(), request.build()).getChanged();
  }

  /** Reads many bits. */
  default List<Boolean> getBits(String key, long... offsets) {
    var request = GetBitsRequest.newBuilder().setKey(key);
    LongStream.of(offsets).forEach(request::addOffsets);
    return call(BitmapServiceGrpc.getGetBitsMethod(), request.build()).getValuesList();
  }

  /** Counts set bits. */
  default long bitCount(String key) {
    return call(
            BitmapServiceGrpc.getBitCountMethod(), BitCountRequest.newBuilder().setKey(key).build())
        .getCount();
  }

  /** Finds the first set or clear bit. */
  default OptionalLong bitPos(String key, boolean value) {
    var request = BitPosRequest.newBuilder().setKey(key).setValue(value);
    BitPosResponse response = call(BitmapServiceGrpc.getBitPosMethod(), request.build());
    return response.hasOffset() ? OptionalLong.of(response.getOffset()) : OptionalLong.empty();
  }

  /** Combines values and stores the result. Returns its length in bytes. */
  default long bitOp(BitOperator operator, String destination, String... keys) {
    var request =
        BitOpRequest.newBuilder()
            .setOp(operator)
            .setDestination(destination)
            .addAllKeys(List.of(keys));
    return call(BitmapServiceGrpc.getBitOpMethod(), request.build()).getLength();
  }

  /** Counts the set bits of a combination of keys, without storing it. */
  default long countBits(BitOperator operator, String... keys) {
    var request = QueryRequest.newBuilder();
    request.addQueriesBuilder().getExpressionBuilder().setOp(operator).addAllKeys(List.of(keys));
    return call(BitmapServiceGrpc.getQueryMethod(), request.build()).getResults(0).getCount();
  }

  /** Streams the offsets of set bits, reading a page at a time. */
  default LongStream listBits(String key) {
    var request = ListBitsRequest.newBuilder().setKey(key);
    LongFunction<ListBitsResponse> read =
        start -> call(BitmapServiceGrpc.getListBitsMethod(), request.setStart(start).build());
    return Stream.iterate(
            read.apply(0),
            Objects::nonNull,
            page -> page.hasNextStart() ? read.apply(page.getNextStart()) : null)
        .flatMapToLong(page -> page.getOffsetsList().stream().mapToLong(Long::longValue));
  }
}
