package io.github.ingotdb;

import io.github.ingotdb.v1.Columns;
import io.github.ingotdb.v1.ErrorReason;
import io.github.ingotdb.v1.ImportRowsResponse;
import io.github.ingotdb.v1.ImportServiceGrpc;
import io.github.ingotdb.v1.Reject;
import io.github.ingotdb.v1.StreamRowsRequest;
import io.github.ingotdb.v1.StreamRowsResponse;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Delivers an import over StreamRows, and keeps each message until its rows are durable, to send it
 * again.
 *
 * <p>One thread opens a stream, waits for its end and decides whether to open another. The monitor
 * guards the state and every use of the call, but is not held during the reject callback.
 */
final class Delivery {
  private static final int WINDOW_BYTES = 16 << 20;
  // By default gRPC takes the next message only once the last has left, which idles the connection.
  private static final CallOptions CALL_OPTIONS = CallOptions.DEFAULT.withOnReadyThreshold(4 << 20);
  private static final int KEPT_REJECTS = 100;
  private static final Set<Status.Code> BREAKS =
      Set.of(
          Status.Code.UNAVAILABLE,
          Status.Code.CANCELLED,
          Status.Code.UNKNOWN,
          Status.Code.INTERNAL);

  private record Held(long firstRow, long endRow, StreamRowsRequest request) {}

  private final Connection connection;
  private final StreamRowsRequest opening;
  private final Consumer<Reject> onReject;
  private final long timeoutNanos;

  private final Deque<Held> unsent = new ArrayDeque<>();
  private final Deque<Held> sent = new ArrayDeque<>();
  private long heldBytes;
  private long endRow;
  // Null while there is no stream that takes requests.
  private ClientCall<StreamRowsRequest, StreamRowsResponse> call;
  private boolean halfClosed;
  private boolean closing;
  private boolean finished;
  private long lastAnswerNanos = System.nanoTime();
  private Long brokenSinceNanos;

  // The first answer, which counts an earlier run's rows.
  private ImportSummary atStart;
  private long lastRejectedRow;
  private long reportedRejects;
  private volatile boolean inCallback;
  private volatile ImportSummary summary;
  private volatile RuntimeException failure;

  Delivery(
      Connection connection,
      StreamRowsRequest opening,
      Consumer<Reject> onReject,
      Duration timeout) {
    this.connection = connection;
    this.opening = opening;
    this.onReject = onReject;
    timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
    endRow = opening.getOptions().getFirstRow();
    summary = ImportSummary.of(ImportRowsResponse.newBuilder().setNextRow(endRow).build());
  }

  static void startDaemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
  }

  void open() {
    startDaemon("ingot-import", () -> failOnError(this::deliver));
    await(() -> atStart != null);
  }

  ImportSummary summary() {
    return summary;
  }

  void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  /** Queues rows without waiting. Callers bound memory with {@link #awaitRoom}. */
  synchronized void put(Columns columns) {
    var message =
        new Held(
            endRow,
            endRow + columns.getRowCount(),
            StreamRowsRequest.newBuilder().setColumns(columns).build());
    unsent.add(message);
    endRow = message.endRow;
    heldBytes += message.request.getSerializedSize();
    send();
  }

  void awaitRoom() {
    await(() -> heldBytes < WINDOW_BYTES);
  }

  synchronized void awaitDurable() {
    long wanted = endRow;
    await(() -> summary.nextRow() >= wanted && !hasTooManyRejects());
  }

  synchronized void finish() {
    closing = true;
    send();
    await(() -> finished);
  }

  /** Cancels the stream. The first failure is the one that callers see. */
  synchronized void fail(RuntimeException cause) {
    if (failure == null && !finished) {
      failure = cause;
      unsent.clear();
      sent.clear();
      if (call != null) {
        call.cancel("the import was given up", null);
        call = null;
      }
      notifyAll();
    }
  }

  /** Runs work on a thread that has no caller to throw to. */
  void failOnError(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      fail(e);
    } catch (Throwable e) {
      fail(new IllegalStateException("the import failed", e));
    }
  }

  /** The server answers for such rows before it fails the import, and a flush waits for that. */
  private boolean hasTooManyRejects() {
    long limit = opening.getOptions().getMaxRejects();
    return limit >= 0 && summary.rejected() > limit;
  }

  private synchronized void await(BooleanSupplier ready) {
    long since = System.nanoTime();
    while (failure == null && !ready.getAsBoolean()) {
      long now = System.nanoTime();
      long left = timeoutNanos - (inCallback ? 0 : Math.min(now - since, now - lastAnswerNanos));
      if (left <= 0) {
        String message =
            "the server has not answered the import for " + timeoutNanos / 1_000_000 + " ms";
        fail(
            new ImportFailedException(
                IngotException.of(Status.DEADLINE_EXCEEDED.withDescription(message), null),
                summary));
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        fail(new ImportFailedException(IngotException.interrupted(e), summary));
      }
    }
    throwIfFailed();
  }

  private void deliver() {
    List<Integer> pauses = Connection.RETRY_PAUSES_MS;
    for (int attempt = 0; ; attempt++) {
      IngotException error = connect().join();
      if (error == null || failure != null) {
        return;
      }
      if (!mayReconnect(error, attempt)) {
        // The status may know of later rows than the last answer did.
        if (error instanceof ImportFailedException failed
            && failed.summary().nextRow() >= summary.nextRow()) {
          account(failed.summary());
        }
        throw new ImportFailedException(error, summary);
      }
      connection.pause(pauses.get(Math.min(attempt, pauses.size() - 1)));
    }
  }

  private synchronized boolean mayReconnect(IngotException error, int attempt) {
    boolean unexplained =
        error.reason() == ErrorReason.ERROR_REASON_NOT_APPLIED
            || error.reason() == ErrorReason.ERROR_REASON_OUTCOME_UNKNOWN;
    if (!unexplained || !BREAKS.contains(error.code()) || connection.channel.isShutdown()) {
      return false;
    }
    if (atStart == null) {
      return attempt < Connection.RETRY_PAUSES_MS.size();
    }
    if (brokenSinceNanos == null) {
      brokenSinceNanos = System.nanoTime();
    }
    return !opening.getOptions().getImportId().isEmpty()
        && System.nanoTime() - brokenSinceNanos < timeoutNanos;
  }

  /** Opens a stream. The result is the error that ends it, or null for OK. */
  private synchronized CompletableFuture<IngotException> connect() {
    throwIfFailed();
    while (!sent.isEmpty()) {
      unsent.addFirst(sent.removeLast());
    }
    var first = opening.toBuilder();
    first.getOptionsBuilder().setFirstRow(unsent.isEmpty() ? endRow : unsent.getFirst().firstRow);
    // Only an answer proves that the id is ours. Resuming without one could adopt another import.
    if (atStart != null) {
      first.getOptionsBuilder().setResume(true).setRestart(false);
    }
    Answers answers = new Answers();
    halfClosed = false;
    call = connection.channel.newCall(ImportServiceGrpc.getStreamRowsMethod(), CALL_OPTIONS);
    call.start(answers, new Metadata());
    call.request(Integer.MAX_VALUE);
    call.sendMessage(first.build());
    send();
    return answers.end;
  }

  /** Sends what flow control allows, and lets go of what is durable. */
  private synchronized void send() {
    while (call != null && call.isReady() && !unsent.isEmpty()) {
      sent.add(unsent.removeFirst());
      call.sendMessage(sent.getLast().request);
    }
    if (call != null && closing && unsent.isEmpty() && !halfClosed) {
      halfClosed = true;
      call.halfClose();
    }
    while (!sent.isEmpty() && sent.getFirst().endRow <= summary.nextRow()) {
      heldBytes -= sent.removeFirst().request.getSerializedSize();
    }
    notifyAll();
  }

  /** Reports rejects before it publishes nextRow, so that a flush returns only after them. */
  private void account(ImportSummary progress) {
    if (atStart == null) {
      lastRejectedRow = progress.nextRow() - 1;
    }
    List<Reject> fresh =
        progress.rejects().stream().filter(reject -> reject.getRow() > lastRejectedRow).toList();
    inCallback = true;
    for (Reject reject : fresh) {
      lastRejectedRow = reject.getRow();
      onReject.accept(reject);
    }
    publish(progress, fresh);
  }

  private synchronized void publish(ImportSummary progress, List<Reject> fresh) {
    inCallback = false;
    lastAnswerNanos = System.nanoTime();
    if (atStart == null) {
      atStart = progress;
    }
    if (progress.nextRow() > summary.nextRow() || heldBytes == 0) {
      brokenSinceNanos = null;
    }
    reportedRejects += fresh.size();
    summary =
        new ImportSummary(
            progress.written(),
            progress.skipped(),
            progress.deleted(),
            Math.max(0, Math.min(endRow, atStart.nextRow()) - opening.getOptions().getFirstRow()),
            progress.rejected(),
            Math.max(0, progress.rejected() - atStart.rejected() - reportedRejects),
            progress.nextRow(),
            Stream.concat(summary.rejects().stream(), fresh.stream()).limit(KEPT_REJECTS).toList());
    send();
  }

  private final class Answers extends ClientCall.Listener<StreamRowsResponse> {
    final CompletableFuture<IngotException> end = new CompletableFuture<>();

    @Override
    public void onReady() {
      send();
    }

    @Override
    public void onMessage(StreamRowsResponse answer) {
      if (failure == null) {
        failOnError(() -> account(ImportSummary.of(answer.getProgress())));
      }
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      synchronized (Delivery.this) {
        call = null;
        finished = status.isOk();
        Delivery.this.notifyAll();
      }
      end.complete(status.isOk() ? null : IngotException.of(status, trailers));
    }
  }
}
