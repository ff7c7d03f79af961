"""How Arrow arrays become stored bytes: the rule in docs/import.md, a whole array at a time."""

import base64
import json
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

TEXT = pa.large_binary()

_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())
_HEX_PAIRS = pa.array([f"{byte:02x}" for byte in range(256)], TEXT)


def literal(text: str | bytes) -> Any:
    return pa.scalar(text, TEXT)


def concatenate(*parts: Any) -> Any:
    """Joins arrays and literals row by row. A null part makes a null."""
    return pc.binary_join_element_wise(*parts, literal(""))


def to_text(array: Any) -> Any:
    """Returns an array of type TEXT, with the same nulls."""
    kind = array.type
    if types.is_dictionary(kind):
        return (
            to_text(array.dictionary.take(array.indices))
            if kind.value_type == TEXT
            else _decode(array, to_text)
        )
    if kind == pa.uuid():
        return _uuids(array.storage)
    if isinstance(kind, pa.BaseExtensionType):
        return to_text(array.storage)
    # Casting a slice costs time for all the rows before it, so the slice is copied first.
    array = pa.concat_arrays([array]) if array.offset else array
    if kind in _STRINGS or _is_binary(kind):
        return array.cast(TEXT)
    if types.is_null(kind):
        return pa.nulls(len(array), TEXT)
    if types.is_nested(kind):
        return _nested(array)
    return _scalars(array).cast(TEXT)


def _is_binary(kind: Any) -> bool:
    return kind in _BINARIES or bool(types.is_fixed_size_binary(kind))


def _decode(dictionary: Any, convert: Any) -> Any:
    return convert(dictionary.dictionary).take(dictionary.indices)


def _scalars(array: Any) -> Any:
    kind = array.type
    if types.is_integer(kind) or types.is_boolean(kind) or types.is_date(kind):
        return array.cast(pa.string())
    if types.is_floating(kind):
        return _floats(array.cast(pa.float32()) if types.is_float16(kind) else array)
    if types.is_decimal(kind):
        return _decimals(array)
    if types.is_timestamp(kind):
        clock = _clock(array.cast(pa.timestamp(kind.unit)))
        return pc.binary_join_element_wise(pc.replace_substring(clock, " ", "T"), "Z", "")
    if types.is_time(kind):
        return _clock(array)
    if types.is_duration(kind):
        return array.cast(pa.int64()).cast(pa.string())
    raise TypeError(f"cannot store a column of type {kind}; cast it to string first")


def _clock(array: Any) -> Any:
    text = array.cast(pa.string())
    return text if array.type.unit == "s" else pc.ascii_rtrim(pc.ascii_rtrim(text, "0"), ".")


def _floats(array: Any) -> Any:
    text = array.cast(pa.string())
    if not pc.all(pc.is_finite(array), min_count=0).as_py():
        text = pc.replace_substring(pc.replace_substring(text, "inf", "Infinity"), "nan", "NaN")
    if not pc.any(pc.match_substring(text, "e+")).as_py():
        return text
    # Arrow has the right digits, but turns to exponents at 1e10 instead of 1e21.
    for exponent in range(10, 21):
        suffix = f"e+{exponent}"
        chosen = pc.fill_null(pc.ends_with(text, suffix), False)
        if chosen.true_count:
            written = text.filter(chosen)
            digits = pc.ascii_ltrim(pc.binary_replace_slice(written, -len(suffix), 99, ""), "-")
            digits = pc.ascii_rpad(pc.replace_substring(digits, ".", ""), exponent + 1, "0")
            plain = pc.ascii_rtrim(pc.binary_replace_slice(digits, exponent + 1, exponent + 1, "."), ".")
            text = pc.replace_with_mask(text, chosen, _with_sign(written, plain))
    return text


def _with_sign(signed: Any, digits: Any) -> Any:
    return pc.binary_join_element_wise(pc.if_else(pc.starts_with(signed, "-"), "-", ""), digits, "")


def _decimals(array: Any) -> Any:
    # Arrow prints small values with an exponent, so the point is put into the unscaled integer.
    precision, scale = array.type.precision, array.type.scale
    make_type = {32: pa.decimal32, 64: pa.decimal64, 128: pa.decimal128, 256: pa.decimal256}
    unscaled = array.view(make_type[array.type.bit_width](precision, 0)).cast(pa.string())
    if scale <= 0:
        return pc.if_else(
            pc.equal(unscaled, "0"), "0", pc.binary_join_element_wise(unscaled, "0" * -scale, "")
        )
    digits = pc.ascii_lpad(pc.ascii_ltrim(unscaled, "-"), scale + 1, "0")
    return _with_sign(unscaled, pc.binary_replace_slice(digits, -scale, -scale, "."))


def _uuids(array: Any) -> Any:
    count = len(array)
    octets = pa.Array.from_buffers(
        pa.uint8(), 16 * count, [None, array.buffers()[1]], offset=16 * array.offset
    )
    pairs = pa.FixedSizeListArray.from_arrays(_HEX_PAIRS.take(octets), 16, mask=array.is_null())
    text = pc.binary_join(pairs.cast(pa.large_list(TEXT)), literal(""))
    for position in (20, 16, 12, 8):
        text = pc.binary_replace_slice(text, position, position, "-")
    return text


def _nested(array: Any) -> Any:
    kind = array.type
    if types.is_struct(kind):
        parts: list[Any] = []
        for field, child in zip(kind, array.flatten(), strict=True):
            name = json.dumps(field.name, ensure_ascii=False)
            parts += [literal(f"{',' if parts else ''}{name}:"), _json(child)]
        opening = pc.if_else(array.is_valid(), literal("{"), pa.scalar(None, TEXT))
        return concatenate(opening, *parts, literal("}"))
    if types.is_map(kind):
        array = array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        names, items = array.flatten().flatten()
        return _enclose(array, "{", concatenate(_quote(to_text(names)), literal(":"), _json(items)), "}")
    if types.is_union(kind) or types.is_run_end_encoded(kind):
        raise TypeError(f"cannot store a column of type {kind}")
    return _enclose(array, "[", _json(array.flatten()), "]")


def _enclose(lists: Any, opening: str, members: Any, closing: str) -> Any:
    ends = pc.cumulative_sum(pc.fill_null(pc.list_value_length(lists), 0).cast(pa.int64()))
    offsets = pa.concat_arrays([pa.array([0], pa.int64()), ends])
    grouped = pa.LargeListArray.from_arrays(offsets, members, mask=lists.is_null())
    return concatenate(literal(opening), pc.binary_join(grouped, literal(",")), literal(closing))


def _json(array: Any) -> Any:
    """Returns each value as it is written inside a nested one, with no nulls."""
    kind = array.type
    if types.is_dictionary(kind):
        text = _decode(array, _json)
    elif isinstance(kind, pa.BaseExtensionType) and kind != pa.uuid():
        text = _json(array.storage)
    elif _is_binary(kind):
        text = _quote(pa.array([cell and base64.b64encode(cell) for cell in array.to_pylist()], TEXT))
    elif types.is_floating(kind):
        text = to_text(array)
        text = pc.if_else(pc.is_finite(array.cast(pa.float64())), text, _quote(text))
    elif kind in _STRINGS or kind == pa.uuid() or (types.is_temporal(kind) and not types.is_duration(kind)):
        text = _quote(to_text(array))
    else:
        text = to_text(array)
    return pc.fill_null(text, literal("null"))


def _quote(text: Any) -> Any:
    controls = pc.any(pc.match_substring_regex(text, r"[\x00-\x1f]")).as_py()
    for character in ("\\", '"', *map(chr, range(0x20) if controls else ())):
        text = pc.replace_substring(text, character, json.dumps(character)[1:-1])
    return concatenate(literal('"'), text, literal('"'))
