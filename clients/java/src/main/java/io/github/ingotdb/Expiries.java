package io.github.ingotdb;

import io.github.ingotdb.v1.Expiry;
import java.time.Duration;
import java.time.Instant;

/** Makes the {@link Expiry} of a key or field from Java's time types. */
public final class Expiries {
  /** Leaves the deadline as it is. */
  public static final Expiry KEEP = Expiry.newBuilder().setKeep(true).build();

  /** Removes the deadline. */
  public static final Expiry PERSIST = Expiry.newBuilder().setPersist(true).build();

  private Expiries() {}

  /** Expires this long from now. */
  public static Expiry after(Duration ttl) {
    Expiry.Builder expiry = Expiry.newBuilder();
    // Protobuf wants both parts of a negative duration negative, and Java keeps the nanos positive.
    int sign = ttl.isNegative() ? -1 : 1;
    expiry
        .getTtlBuilder()
        .setSeconds(sign * ttl.abs().getSeconds())
        .setNanos(sign * ttl.abs().getNano());
    return expiry.build();
  }

  /** Expires at this moment. */
  public static Expiry at(Instant moment) {
    Expiry.Builder expiry = Expiry.newBuilder();
    expiry.getAtBuilder().setSeconds(moment.getEpochSecond()).setNanos(moment.getNano());
    return expiry.build();
  }
}
