package io.github.ingotdb;

import io.github.ingotdb.v1.Expiry;
import io.github.ingotdb.v1.ImportMode;
import io.github.ingotdb.v1.ImportOptions;
import io.github.ingotdb.v1.Prepare;
import io.github.ingotdb.v1.Reject;
import io.github.ingotdb.v1.StreamRowsRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Streams rows to the server as hashes. Threads may share it. Once the import has failed, every
 * method throws its {@link ImportFailedException}.
 *
 * <p>Call {@link #finish} at the end of a try-with-resources block. {@link #close} cannot tell
 * whether the block threw, so it aborts an import that was not finished, as closing a transaction
 * rolls it back.
 */
public final class Importer implements AutoCloseable {
  private static final int MAX_BATCH_BYTES = Connection.MAX_MESSAGE_BYTES - RowBuffer.BATCH_BYTES;

  private final Delivery delivery;
  private final int fieldCount;
  private final int versionIndex;
  private final CountDownLatch ended = new CountDownLatch(1);

  // Its monitor guards it, and is never held while waiting.
  private final RowBuffer rows;
  private volatile boolean settled;

  private Importer(Delivery delivery, int fieldCount, int versionIndex) {
    this.delivery = delivery;
    this.fieldCount = fieldCount;
    this.versionIndex = versionIndex;
    rows = new RowBuffer(fieldCount);
  }

  /**
   * Adds a row: one value for each field, null to leave the field out. Waits if the server is
   * behind.
   */
  public void add(String key, Object... values) {
    append(key, values, null, false);
  }

  /** Adds a row whose key expires after a time. */
  public void addExpiring(String key, Duration ttl, Object... values) {
    append(key, values, Objects.requireNonNull(ttl), false);
  }

  /** Adds a row whose key expires at a moment. */
  public void addExpiring(String key, Instant deadline, Object... values) {
    append(key, values, Objects.requireNonNull(deadline), false);
  }

  /** Deletes a hash, in order with the rows around it. */
  public void delete(String key) {
    append(key, new Object[fieldCount], null, true);
  }

  /** Deletes a hash unless its version field is higher. */
  public void delete(String key, long version) {
    if (versionIndex < 0) {
      throw new IllegalStateException("this import has no version field");
    }
    Object[] values = new Object[fieldCount];
    values[versionIndex] = version;
    append(key, values, null, true);
  }

  /** Returns once every row added so far is durable, or has gone to the reject callback. */
  public ImportSummary flush() {
    sendRows();
    delivery.awaitDurable();
    return summary();
  }

  /** Flushes and ends the import, and returns its final account. */
  public ImportSummary finish() {
    synchronized (rows) {
      settled = true;
      sendRows();
    }
    ended.countDown();
    delivery.finish();
    return summary();
  }

  /** The durable account so far. */
  public ImportSummary summary() {
    return delivery.summary();
  }

  /** Cancels the import without marking it finished. Rows that were already sent may stay. */
  public void abort() {
    settled = true;
    ended.countDown();
    delivery.fail(new IllegalStateException("the import was aborted"));
  }

  /**
   * Aborts the import unless {@link #finish} or {@link #abort} was called.
   *
   * @throws IllegalStateException if neither was, so that a forgotten finish cannot lose rows
   *     silently. When the block threw, this is only suppressed in that exception.
   */
  @Override
  public void close() {
    if (!settled) {
      abort();
      throw new IllegalStateException("the import was aborted: it was closed before finish()");
    }
  }

  private void append(String key, Object[] values, Object expiry, boolean isDelete) {
    delivery.throwIfFailed();
    synchronized (rows) {
      if (settled) {
        throw new IllegalStateException("the import is finished");
      }
      long size = rows.stage(key, values);
      if (size > MAX_BATCH_BYTES) {
        sendRows();
        size = rows.stage(key, values);
        if (size > MAX_BATCH_BYTES) {
          throw new IllegalArgumentException(
              "a row of " + size + " bytes does not fit a message of 64 MiB");
        }
      }
      rows.commit(expiry, isDelete);
      if (size < RowBuffer.BATCH_BYTES) {
        return;
      }
      sendRows();
    }
    delivery.awaitRoom();
  }

  private void sendRows() {
    synchronized (rows) {
      if (!rows.isEmpty()) {
        delivery.put(rows.take());
      }
    }
  }

  private void linger(Duration linger) {
    try {
      while (!ended.await(linger.toNanos(), TimeUnit.NANOSECONDS)) {
        delivery.awaitRoom();
        sendRows();
      }
    } catch (InterruptedException e) {
      throw IngotException.interrupted(e);
    }
  }

  /** The options of an import. ImportOptions in import.proto says more about each. */
  public static final class Builder {
    private final Connection connection;
    private final List<String> fields;
    private final ImportOptions.Builder options = ImportOptions.newBuilder();
    private Consumer<Reject> onReject = reject -> {};
    private Duration linger = Duration.ofMillis(50);
    private Duration timeout = Duration.ofSeconds(60);

    Builder(Connection connection, List<String> fields) {
      this.connection = connection;
      this.fields = fields;
    }

    /** What a row does to a hash that exists: replace it, by default. */
    public Builder mode(ImportMode mode) {
      options.setMode(mode);
      return this;
    }

    /** The expiry of rows without their own. */
    public Builder keyExpiry(Expiry expiry) {
      options.setKeyExpiry(expiry);
      return this;
    }

    /** Gives one field a TTL. */
    public Builder fieldTtl(String field, Duration ttl) {
      options.addFieldTtlsBuilder().setField(field).setTtl(Expiries.after(ttl).getTtl());
      return this;
    }

    /**
     * Names an integer field. A row applies only if its version is not lower than the stored one.
     */
    public Builder versionField(String field) {
      options.setVersionField(field);
      return this;
    }

    /** How many bad rows to leave out before failing: 0 by default, -1 for no limit. */
    public Builder maxRejects(long count) {
      options.setMaxRejects(count);
      return this;
    }

    /**
     * Records progress on the server, which lets the importer carry on after a broken connection.
     */
    public Builder importId(String id) {
      options.setImportId(id);
      return this;
    }

    /**
     * Continues the import with this id, if there is one. Rows that it has covered are passed over.
     */
    public Builder resume() {
      options.setResume(true);
      return this;
    }

    /** Begins anew under this id, and forgets its progress. */
    public Builder restart() {
      options.setRestart(true);
      return this;
    }

    /** The number of the first row that will be added. */
    public Builder firstRow(long row) {
      options.setFirstRow(row);
      return this;
    }

    /** Identifies the source, so that another cannot resume under this id. */
    public Builder sourceFingerprint(String fingerprint) {
      options.setSourceFingerprint(fingerprint);
      return this;
    }

    /**
     * Gets each row that the server leaves out. It runs on another thread, and must not call the
     * importer. An exception from it fails the import.
     */
    public Builder onReject(Consumer<Reject> callback) {
      onReject = callback;
      return this;
    }

    /** How long a row may wait for others before it is sent: 50 ms by default. */
    public Builder linger(Duration time) {
      if (time.isNegative() || time.isZero()) {
        throw new IllegalArgumentException("linger must be positive");
      }
      linger = time;
      return this;
    }

    /** How long to wait for a silent or unreachable server: 60 s by default. */
    public Builder timeout(Duration time) {
      timeout = time;
      return this;
    }

    /** Opens the import, and returns once the server has accepted it. */
    public Importer open() {
      var opening =
          StreamRowsRequest.newBuilder()
              .setOptions(options)
              .setPrepare(Prepare.newBuilder().addAllFields(fields))
              .build();
      Values.checkStrings(opening);
      Delivery delivery = new Delivery(connection, opening, onReject, timeout);
      delivery.open();
      int versionIndex = options.hasVersionField() ? fields.indexOf(options.getVersionField()) : -1;
      Importer importer = new Importer(delivery, fields.size(), versionIndex);
      Duration period = linger;
      Delivery.startDaemon(
          "ingot-linger", () -> delivery.failOnError(() -> importer.linger(period)));
      return importer;
    }

    /**
     * Opens the import, lets {@code produce} add rows, and finishes it; or aborts it if that
     * throws.
     */
    public <E extends Exception> ImportSummary run(Producer<E> produce) throws E {
      Importer importer = open();
      try {
        produce.addTo(importer);
        return importer.finish();
      } finally {
        importer.abort();
      }
    }
  }

  /**
   * Code that adds rows.
   *
   * @param <E> the checked exception that it may throw
   */
  @FunctionalInterface
  public interface Producer<E extends Exception> {
    /** Adds every row. */
    void addTo(Importer importer) throws E;
  }
}
