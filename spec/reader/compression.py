"""Sections 3.2 and 5.7 of format.md: the codecs, and the files of the priors."""

from functools import cache
from pathlib import Path

import lz4.block  # type: ignore[import-untyped]
import zstandard

from max_slice import Slice
from primitives import Invalid, require

NONE, LZ4, ZSTANDARD, MAX = range(4)
PRIORS = Path(__file__).resolve().parents[2] / "src" / "codec" / "priors"


@cache
def priors_file(priors: int, extension: str) -> bytes:
    return (PRIORS / f"{priors}.{extension}").read_bytes() if priors else b""


def decompress(codec: int, stored: bytes, size: int, dictionary: bytes) -> bytes:
    if size == len(stored):
        return stored
    try:
        if codec == LZ4:
            decoded = bytes(lz4.block.decompress(stored, uncompressed_size=size))
        elif codec == MAX:
            decoded = bytes(Slice(stored, size, priors_file(1, "max")).out)
        else:
            decoded = _zstandard(zstandard.FRAME_HEADER + stored, size, dictionary)
    except (lz4.block.LZ4BlockError, zstandard.ZstdError, OverflowError) as error:
        raise Invalid(f"a slice does not decompress: {error}") from None
    require(len(decoded) == size, "a slice does not decompress to its decoded size")
    return decoded


def _zstandard(frame: bytes, size: int, dictionary: bytes) -> bytes:
    # The library allocates whatever size the frame states, and gives -1 if it states none.
    stated = zstandard.frame_content_size(frame)
    require(stated in (-1, size), "a frame states another size than its slice's decoded size")
    require(zstandard.get_frame_parameters(frame).dict_id == 0, "a frame names a dictionary")
    decoder = zstandard.ZstdDecompressor(
        dict_data=zstandard.ZstdCompressionDict(dictionary) if dictionary else None,
        max_window_size=1 << 31,
    )
    return decoder.decompress(frame, max_output_size=size, allow_extra_data=False)
