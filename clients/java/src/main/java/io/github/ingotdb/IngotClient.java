package io.github.ingotdb;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.github.ingotdb.v1.AdminServiceGrpc;
import io.github.ingotdb.v1.BatchRequest;
import io.github.ingotdb.v1.BatchServiceGrpc;
import io.github.ingotdb.v1.ExportRowsRequest;
import io.github.ingotdb.v1.GetImportRequest;
import io.github.ingotdb.v1.GetImportResponse;
import io.github.ingotdb.v1.ImportServiceGrpc;
import io.github.ingotdb.v1.InfoRequest;
import io.github.ingotdb.v1.InfoResponse;
import io.github.ingotdb.v1.Operation;
import io.github.ingotdb.v1.Result;
import io.github.ingotdb.v1.Row;
import io.github.ingotdb.v1.TransactionRequest;
import io.github.ingotdb.v1.TransactionResponse;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ClientCall;
import io.grpc.InsecureChannelCredentials;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A connection to an Ingot server, made on first use. Threads may share it. */
public final class IngotClient
    implements HashCommands, StringCommands, BitmapCommands, KeyCommands, AutoCloseable {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  private final Connection connection;
  private final Duration timeout;

  private IngotClient(Connection connection, Duration timeout) {
    this.connection = connection;
    this.timeout = timeout;
  }

  /** Connects to host:port in plain text, with no token. */
  public static IngotClient connect(String address) {
    return connect(address, InsecureChannelCredentials.create(), null);
  }

  /**
   * Connects with credentials such as {@code TlsChannelCredentials.create()}.
   *
   * @param token a bearer token, or null; it needs TLS unless the server is on this machine
   */
  public static IngotClient connect(String address, ChannelCredentials credentials, String token) {
    return new IngotClient(new Connection(address, credentials, token), DEFAULT_TIMEOUT);
  }

  /**
   * Returns a client on the same connection whose unary calls may take this long instead of 30 s.
   */
  public IngotClient withTimeout(Duration timeout) {
    return new IngotClient(connection, timeout);
  }

  /**
   * The channel, which sends the token, for the generated stubs of Pipeline, Restore and
   * ImportBits.
   */
  public Channel channel() {
    return connection.channel;
  }

  @Override
  public <Q extends Message, R> R call(MethodDescriptor<Q, R> method, Q request) {
    return connection.unary(method, request, timeout);
  }

  /** Begins to describe an import of hashes that have these fields. */
  public Importer.Builder importer(String... fields) {
    return new Importer.Builder(connection, List.of(fields));
  }

  /** Tells how far the import with an id has durably got. */
  public Optional<ImportSummary> getImport(String importId) {
    var request = GetImportRequest.newBuilder().setImportId(importId);
    GetImportResponse response = call(ImportServiceGrpc.getGetImportMethod(), request.build());
    return Values.optional(response.hasProgress(), ImportSummary.of(response.getProgress()));
  }

  /** Describes the server. */
  public InfoResponse info() {
    return call(AdminServiceGrpc.getInfoMethod(), InfoRequest.getDefaultInstance());
  }

  /**
   * Runs operations in order in one call.
   *
   * @throws IngotException for the first that failed, which stops no other; {@link #call} gives
   *     every result
   */
  public List<Result> batch(List<Operation> operations) {
    var request = BatchRequest.newBuilder().addAllOperations(operations);
    List<Result> results =
        call(BatchServiceGrpc.getBatchMethod(), request.build()).getResultsList();
    throwFirstError(results);
    return results;
  }

  /**
   * Tests guards and runs one of two lists of operations, atomically. It throws as {@link #batch}
   * does.
   */
  public TransactionResponse transaction(TransactionRequest request) {
    TransactionResponse response = call(BatchServiceGrpc.getTransactionMethod(), request);
    throwFirstError(response.getResultsList());
    return response;
  }

  /**
   * Streams the hashes that match a glob, as key and fields. Close the stream if it is left
   * unfinished.
   */
  public Stream<Map.Entry<String, Map<String, ByteString>>> exportRows(String pattern) {
    var request = ExportRowsRequest.newBuilder().setPattern(pattern).setBinary(true);
    Map<String, ByteString> earlierParts = new LinkedHashMap<>();
    return stream(ImportServiceGrpc.getExportRowsMethod(), request.build())
        .mapMulti(
            (page, hashes) -> {
              for (Row row : page.getRowsList()) {
                earlierParts.putAll(
                    Values.cells(
                        page.getFieldsList(), row.getBinaryValuesList(), row.getNullsList()));
                if (!page.getContinues()) {
                  hashes.accept(Map.entry(row.getKey(), new LinkedHashMap<>(earlierParts)));
                  earlierParts.clear();
                }
              }
            });
  }

  /** Runs a server stream such as Dump or Backup. Close the stream if it is left unfinished. */
  public <Q extends Message, R> Stream<R> stream(MethodDescriptor<Q, R> method, Q request) {
    Values.checkStrings(request);
    ClientCall<Q, R> call = connection.channel.newCall(method, CallOptions.DEFAULT);
    Iterator<R> responses = ClientCalls.blockingServerStreamingCall(call, request);
    return Stream.iterate(next(responses), Objects::nonNull, last -> next(responses))
        .onClose(() -> call.cancel("closed by the caller", null));
  }

  /** Ends the connection, with any calls and imports that still use it. */
  @Override
  public void close() {
    connection.channel.shutdownNow();
  }

  private static <R> R next(Iterator<R> responses) {
    try {
      return responses.hasNext() ? responses.next() : null;
    } catch (StatusRuntimeException failure) {
      throw IngotException.of(failure.getStatus(), failure.getTrailers());
    }
  }

  private static void throwFirstError(List<Result> results) {
    for (Result result : results) {
      if (result.hasError()) {
        throw IngotException.of(result.getError());
      }
    }
  }
}
