"""The account of an import."""

from dataclasses import dataclass

from ingot import v1 as pb


@dataclass(frozen=True)
class Reject:
    """A row that the server left out. `key` is cut to 128 bytes; `reason` is such as "WRONG_TYPE"."""

    row: int
    key: str
    reason: str
    message: str


@dataclass(frozen=True)
class ImportSummary:
    """What became of the rows. Every row before `next_row` is dealt with and durable."""

    written: int = 0
    skipped: int = 0
    deleted: int = 0
    passed_over: int = 0
    rejected: int = 0
    next_row: int = 0
    unreported: int = 0
    """Rejects that `on_reject` never saw, because their answer was lost with a connection."""
    rejects: tuple[Reject, ...] = ()
    """The first rejects."""


def decode_summary(progress: pb.ImportRowsResponse) -> ImportSummary:
    rejects = tuple(
        Reject(r.row, r.key, pb.RejectReason.Name(r.reason).removeprefix("REJECT_REASON_"), r.message)
        for r in progress.rejects
    )
    return ImportSummary(
        written=progress.written,
        skipped=progress.skipped,
        deleted=progress.deleted,
        passed_over=progress.passed_over,
        rejected=progress.rejected,
        next_row=progress.next_row,
        rejects=rejects,
    )
