import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";

/** The root of the commands that Client and Batch share. Each data type's class extends the one before. */
export abstract class Commands {
  /** `request` is a function, so that Client can reject for a bad argument and Batch can throw. */
  protected abstract run<I extends DescMessage, O extends DescMessage, T>(
    method: DescMethodUnary<I, O>,
    request: () => MessageInitShape<I>,
    decode: (response: MessageShape<O>) => T,
  ): Promise<T>;

  /** Makes any unary call with the generated messages, as in `call(pb.KeysService.method.dbSize, {})`. */
  call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
  ): Promise<MessageShape<O>> {
    return this.run(
      method,
      () => request,
      (response) => response,
    );
  }
}
