"""The messages of the API, generated from proto/ingot/v1."""

# ruff: noqa: F403
from ingot.v1.admin_pb2 import *
from ingot.v1.batch_pb2 import *
from ingot.v1.bitmap_pb2 import *
from ingot.v1.common_pb2 import *
from ingot.v1.errors_pb2 import *
from ingot.v1.hash_pb2 import *
from ingot.v1.import_pb2 import *
from ingot.v1.keys_pb2 import *
from ingot.v1.strings_pb2 import *
