package io.github.ingotdb;

import com.google.protobuf.Message;
import io.github.ingotdb.v1.ErrorReason;
import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.Deadline;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.ProtoMethodDescriptorSupplier;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A channel, with the rule for retries. */
final class Connection {
  static final int MAX_MESSAGE_BYTES = 64 << 20;
  static final List<Integer> RETRY_PAUSES_MS = List.of(50, 100, 200, 400, 800);

  private static final Pattern LOOPBACK =
      Pattern.compile("(localhost|127(\\.\\d{1,3}){3}|\\[::1]):\\d+");

  final ManagedChannel channel;

  Connection(String address, ChannelCredentials credentials, String token) {
    var builder =
        Grpc.newChannelBuilder(address, credentials)
            .maxInboundMessageSize(MAX_MESSAGE_BYTES + (1 << 20));
    // Pings find a connection that died silently, in time for an import to resume on another.
    builder.keepAliveTime(20, TimeUnit.SECONDS).keepAliveTimeout(20, TimeUnit.SECONDS);
    if (token != null) {
      if (credentials instanceof InsecureChannelCredentials
          && !LOOPBACK.matcher(address).matches()) {
        throw new IllegalArgumentException(
            "a token would travel to " + address + " in the clear; use TLS");
      }
      Metadata headers = new Metadata();
      headers.put(
          Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
      builder.intercept(MetadataUtils.newAttachHeadersInterceptor(headers));
    }
    channel = builder.build();
  }

  <Q extends Message, R> R unary(MethodDescriptor<Q, R> method, Q request, Duration timeout) {
    Values.checkStrings(request);
    Deadline deadline = Deadline.after(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    Iterator<Integer> pauses = RETRY_PAUSES_MS.iterator();
    while (true) {
      try {
        return ClientCalls.blockingUnaryCall(
            channel, method, CallOptions.DEFAULT.withDeadline(deadline), request);
      } catch (StatusRuntimeException failure) {
        IngotException error = IngotException.of(failure.getStatus(), failure.getTrailers());
        boolean safe =
            error.reason() == ErrorReason.ERROR_REASON_NOT_APPLIED
                || error.code() == Status.Code.UNAVAILABLE && isRepeatable(method);
        long pauseMs = safe && pauses.hasNext() ? pauses.next() : Long.MAX_VALUE;
        if (pauseMs >= deadline.timeRemaining(TimeUnit.MILLISECONDS)) {
          throw error;
        }
        pause(pauseMs);
      }
    }
  }

  /** Waits to try again. gRPC's own back-off, which grows to two minutes, is cut short. */
  void pause(long milliseconds) {
    channel.resetConnectBackoff();
    try {
      Thread.sleep(milliseconds);
    } catch (InterruptedException e) {
      throw IngotException.interrupted(e);
    }
  }

  private static boolean isRepeatable(MethodDescriptor<?, ?> method) {
    return method.getSchemaDescriptor() instanceof ProtoMethodDescriptorSupplier schema
        && schema.getMethodDescriptor().getOptions().hasIdempotencyLevel();
  }
}
