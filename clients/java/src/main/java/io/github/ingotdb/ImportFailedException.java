package io.github.ingotdb;

/** A failed import. */
public final class ImportFailedException extends IngotException {
  private final transient ImportSummary summary;

  ImportFailedException(IngotException failure, ImportSummary summary) {
    super(failure.getMessage(), failure.code(), failure.reason(), failure.getCause());
    this.summary = summary;
  }

  /** How far the import durably got. */
  public ImportSummary summary() {
    return summary;
  }
}
