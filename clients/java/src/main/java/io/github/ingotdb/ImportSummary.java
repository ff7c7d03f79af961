package io.github.ingotdb;

import io.github.ingotdb.v1.ImportRowsResponse;
import io.github.ingotdb.v1.Reject;
import java.util.List;

/**
 * What became of an import's rows.
 *
 * @param written rows stored
 * @param skipped rows left alone by insert mode or for an older version
 * @param deleted delete rows that applied
 * @param passedOver rows that an earlier run had covered
 * @param rejected bad rows
 * @param unreported rejects that the callback never saw, because their answer was lost with a
 *     connection
 * @param nextRow every row before this one is dealt with and durable
 * @param rejects the first rejects
 */
public record ImportSummary(
    long written,
    long skipped,
    long deleted,
    long passedOver,
    long rejected,
    long unreported,
    long nextRow,
    List<Reject> rejects) {

  static ImportSummary of(ImportRowsResponse progress) {
    return new ImportSummary(
        progress.getWritten(),
        progress.getSkipped(),
        progress.getDeleted(),
        progress.getPassedOver(),
        progress.getRejected(),
        0,
        progress.getNextRow(),
        progress.getRejectsList());
  }
}
