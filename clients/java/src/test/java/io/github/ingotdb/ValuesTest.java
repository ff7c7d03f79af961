package io.github.ingotdb;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The expected text is that of docs/import.md. */
class ValuesTest {
  @Test
  void floats() {
    String doubles =
        "0 -0 1 1.1 100 0.000001 1e-7 100000000000000000000 1.5e+21 2e+23 5e-324 5.960464477539063e-8 NaN -Infinity";
    for (String text : doubles.split(" ")) {
      assertEquals(text, Values.text(Double.parseDouble(text)));
    }
    assertEquals("1.1", Values.text(1.1f));
  }

  @Test
  void otherTypes() {
    assertEquals("true", Values.text(true));
    assertEquals("1200", Values.text(new BigDecimal("12e2")));
    assertEquals("1.50", Values.text(new BigDecimal("1.50")));
    assertEquals("2027-01-02T03:04:05.12Z", Values.text(Instant.parse("2027-01-02T03:04:05.120Z")));
    assertEquals(
        "2027-01-02T00:00:00Z", Values.text(OffsetDateTime.parse("2027-01-02T09:00+09:00")));
    assertEquals("10:00:00", Values.text(LocalTime.of(10, 0)));
    assertThrows(IllegalArgumentException.class, () -> Values.text(List.of(1)));
  }
}
