package io.github.ingotdb;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.github.ingotdb.v1.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/** How Java values become stored bytes (the rule in docs/import.md), and how replies come back. */
final class Values {
  private static final BigDecimal SMALLEST_PLAIN = new BigDecimal("1e-6");
  private static final BigDecimal FIRST_WITH_EXPONENT = new BigDecimal("1e21");

  private Values() {}

  static Value encode(Object value) {
    return Value.newBuilder().setBinary(bytes(value)).build();
  }

  static ByteString bytes(Object value) {
    if (value instanceof ByteString bytes) {
      return bytes;
    }
    return value instanceof byte[] bytes
        ? ByteString.copyFrom(bytes)
        : ByteString.copyFromUtf8(wellFormed(text(value)));
  }

  static Optional<ByteString> decode(Value value) {
    return optional(value.hasBinary(), value.getBinary());
  }

  static List<Optional<ByteString>> decode(List<Value> values) {
    return values.stream().map(Values::decode).toList();
  }

  static <T> Optional<T> optional(boolean present, T value) {
    return present ? Optional.of(value) : Optional.empty();
  }

  static Map<String, ByteString> cells(
      List<String> fields, List<ByteString> cells, List<Integer> nulls) {
    Map<String, ByteString> hash = new LinkedHashMap<>();
    for (int i = 0; i < cells.size(); i++) {
      hash.put(fields.get(i), cells.get(i));
    }
    nulls.forEach(i -> hash.remove(fields.get(i)));
    return hash;
  }

  /** Refuses a lone surrogate, which the encoder would turn into "?" without a word. */
  static String wellFormed(String text) {
    int index = 0;
    while (index < text.length()) {
      int point = text.codePointAt(index);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        throw new IllegalArgumentException(
            "text is not valid Unicode: a lone surrogate at index " + index);
      }
      index += Character.charCount(point);
    }
    return text;
  }

  /** Checks every string in a message. */
  static void checkStrings(Object value) {
    if (value instanceof String text) {
      wellFormed(text);
    } else if (value instanceof Message message) {
      message.getAllFields().values().forEach(Values::checkStrings);
    } else if (value instanceof List<?> items) {
      items.forEach(Values::checkStrings);
    }
  }

  static String text(Object value) {
    if (value instanceof CharSequence
        || value instanceof Integer
        || value instanceof Long
        || value instanceof Short
        || value instanceof Byte
        || value instanceof BigInteger
        || value instanceof Boolean
        || value instanceof UUID
        || value instanceof LocalDate) {
      return value.toString();
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof Double number) {
      return floatText(number, digits -> digits.doubleValue() == number);
    } else if (value instanceof Float number) {
      return floatText(number, digits -> digits.floatValue() == number);
    } else if (value instanceof Instant instant) {
      return text(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
    } else if (value instanceof OffsetDateTime || value instanceof ZonedDateTime) {
      return text(Instant.from((TemporalAccessor) value));
    } else if (value instanceof LocalDateTime moment) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(moment) + "Z";
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    String type = value == null ? "null" : "a " + value.getClass().getName();
    throw new IllegalArgumentException("cannot store " + type + "; pass a String or bytes");
  }

  /** Searches for the fewest digits, which Double.toString does not always give before Java 19. */
  @SuppressWarnings("PMD.AvoidDecimalLiteralsInBigDecimalConstructor") // the exact value is wanted
  private static String floatText(double number, Predicate<BigDecimal> readsBack) {
    if (number == 0 || !Double.isFinite(number)) {
      return Double.toString(number).replace(".0", "");
    }
    BigDecimal exact = new BigDecimal(number);
    BigDecimal digits = null;
    for (int precision = 1; digits == null; precision++) {
      BigDecimal nearest = exact.round(new MathContext(precision, RoundingMode.HALF_EVEN));
      // At a power of two the gap above is the wider one, so the farther neighbour may read back
      // alone.
      BigDecimal above = exact.round(new MathContext(precision, RoundingMode.UP));
      digits = readsBack.test(nearest) ? nearest : readsBack.test(above) ? above : null;
    }
    digits = digits.stripTrailingZeros();
    boolean plain =
        digits.abs().compareTo(SMALLEST_PLAIN) >= 0
            && digits.abs().compareTo(FIRST_WITH_EXPONENT) < 0;
    return plain ? digits.toPlainString() : digits.toString().replace('E', 'e');
  }
}
