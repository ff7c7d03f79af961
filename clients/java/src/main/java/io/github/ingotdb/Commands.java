package io.github.ingotdb;

import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;

/**
 * What every group of commands is built on.
 *
 * <p>A value to store may be a {@code String}, {@code byte[]} or {@code ByteString}; or a number,
 * boolean, UUID or {@code java.time} value, which is stored as text by the rule in docs/import.md.
 */
public interface Commands {
  /**
   * Makes any unary call with the generated messages, as in {@code
   * call(KeysServiceGrpc.getDbSizeMethod(), request)}. This reaches every option of every command.
   *
   * @throws IngotException if the call fails
   */
  <Q extends Message, R> R call(MethodDescriptor<Q, R> method, Q request);
}
