package io.github.ingotdb;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.github.ingotdb.v1.Column;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Cells in Arrow's binary layout. Putting a row again overwrites it, so a failed row needs no
 * undoing.
 */
final class ColumnBuffer {
  private byte[] data = new byte[64];
  private int[] offsets = new int[16];
  private final BitSet nulls = new BitSet();

  /** Returns the length of the data through this row. */
  int put(int row, Object cell) {
    if (row + 1 == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * offsets.length);
    }
    int end = offsets[row];
    nulls.set(row, cell == null);
    if (cell instanceof byte[] bytes) {
      end = putBytes(end, bytes);
    } else if (cell instanceof ByteString bytes) {
      end = putBytes(end, bytes.toByteArray());
    } else if (cell != null) {
      end = putText(end, cell instanceof String text ? text : Values.text(cell));
    }
    offsets[row + 1] = end;
    return end;
  }

  /** Hands the first rows over, and starts afresh. */
  Column take(int rows) {
    ByteBuffer bounds =
        ByteBuffer.allocate(Integer.BYTES * (rows + 1)).order(ByteOrder.LITTLE_ENDIAN);
    bounds.asIntBuffer().put(offsets, 0, rows + 1);
    var column =
        Column.newBuilder()
            .setData(ByteString.copyFrom(data, 0, offsets[rows]))
            .setOffsets(UnsafeByteOperations.unsafeWrap(bounds.array()));
    if (!nulls.isEmpty()) {
      nulls.flip(0, rows);
      column.setValidity(bits(nulls, rows));
      nulls.clear();
    }
    // One odd batch must not leave every column holding a large buffer.
    if (data.length > Math.min(4L * offsets[rows] + 1024, 4L * RowBuffer.BATCH_BYTES)) {
      data = new byte[64];
    }
    return column.build();
  }

  /** One bit a row, lowest bit first. */
  static ByteString bits(BitSet flags, int rows) {
    return UnsafeByteOperations.unsafeWrap(
        Arrays.copyOf(flags.get(0, rows).toByteArray(), (rows + 7) / 8));
  }

  private int putText(int start, String text) {
    int length = text.length();
    byte[] target = reserve(start + length);
    int seen = 0;
    for (int i = 0; i < length; i++) {
      char unit = text.charAt(i);
      target[start + i] = (byte) unit;
      seen |= unit;
    }
    return seen < 0x80
        ? start + length
        : putBytes(start, Values.wellFormed(text).getBytes(StandardCharsets.UTF_8));
  }

  private int putBytes(int start, byte[] bytes) {
    System.arraycopy(bytes, 0, reserve(start + bytes.length), start, bytes.length);
    return start + bytes.length;
  }

  private byte[] reserve(int length) {
    if (length > data.length) {
      data = Arrays.copyOf(data, Math.max(length, 2 * data.length));
    }
    return data;
  }
}
