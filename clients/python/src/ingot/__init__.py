"""Client for Ingot, a durable in-memory store with Redis's hashes, strings and bitmaps."""

from ingot._aio import AsyncClient, AsyncImporter
from ingot._batch import Batch, guard
from ingot._call import Reply
from ingot._client import Client
from ingot._errors import ImportFailedError, IngotError
from ingot._importer import Importer, ImportOptions
from ingot._summary import ImportSummary, Reject
from ingot._text import Value
from ingot._time import Expiry, Lifetime
from ingot._wire import Tls

__all__ = [
    "AsyncClient",
    "AsyncImporter",
    "Batch",
    "Client",
    "Expiry",
    "ImportFailedError",
    "ImportOptions",
    "ImportSummary",
    "Importer",
    "IngotError",
    "Lifetime",
    "Reject",
    "Reply",
    "Tls",
    "Value",
    "guard",
]
