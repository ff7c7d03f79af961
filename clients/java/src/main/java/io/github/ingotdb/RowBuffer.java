package io.github.ingotdb;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.github.ingotdb.v1.Columns;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The rows of the next message. */
final class RowBuffer {
  static final int BATCH_BYTES = 1 << 20;

  private final ColumnBuffer keys = new ColumnBuffer();
  private final ColumnBuffer[] values;
  // These are by row, and few rows have them.
  private final BitSet deletes = new BitSet();
  private final Map<Integer, Long> ttlsMs = new HashMap<>();
  private final Map<Integer, Long> deadlinesMs = new HashMap<>();
  private int count;

  RowBuffer(int fields) {
    values = Stream.generate(ColumnBuffer::new).limit(fields).toArray(ColumnBuffer[]::new);
  }

  boolean isEmpty() {
    return count == 0;
  }

  /**
   * Writes a row that counts only after {@link #commit}, and returns the size of the message with
   * it.
   */
  long stage(String key, Object... cells) {
    if (cells.length != values.length) {
      throw new IllegalArgumentException(
          "a row has " + cells.length + " values for " + values.length + " fields");
    }
    long size = keys.put(count, key) + Integer.BYTES * (values.length + 1L) * (count + 2);
    for (int i = 0; i < cells.length; i++) {
      size += values[i].put(count, cells[i]);
    }
    return size;
  }

  /** The expiry is a Duration, an Instant or null. */
  void commit(Object expiry, boolean isDelete) {
    if (expiry instanceof Instant deadline) {
      deadlinesMs.put(count, Math.max(1, deadline.toEpochMilli()));
    } else if (expiry instanceof Duration ttl) {
      if (ttl.isNegative() || ttl.isZero()) {
        throw new IllegalArgumentException("a row's TTL must be positive, not " + ttl);
      }
      ttlsMs.put(count, ttl.plusNanos(999_999).toMillis());
    }
    if (isDelete) {
      deletes.set(count);
    }
    count++;
  }

  /** Empties the buffer. */
  Columns take() {
    var columns = Columns.newBuilder().setRowCount(count).setKeys(keys.take(count));
    for (ColumnBuffer column : values) {
      columns.addValues(column.take(count));
    }
    if (!deletes.isEmpty()) {
      columns.setDeletes(ColumnBuffer.bits(deletes, count));
      deletes.clear();
    }
    columns.setKeyTtlsMs(takeLongs(ttlsMs)).setKeyDeadlinesMs(takeLongs(deadlinesMs));
    count = 0;
    return columns.build();
  }

  private ByteString takeLongs(Map<Integer, Long> byRow) {
    ByteBuffer packed =
        ByteBuffer.allocate(byRow.isEmpty() ? 0 : Long.BYTES * count)
            .order(ByteOrder.LITTLE_ENDIAN);
    byRow.forEach((row, ms) -> packed.putLong(Long.BYTES * row, ms));
    byRow.clear();
    return UnsafeByteOperations.unsafeWrap(packed.array());
  }
}
