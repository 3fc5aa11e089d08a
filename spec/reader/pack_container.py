"""The segments, head, frames and limits of pack.md."""

from dataclasses import dataclass
from zlib import crc32

from compression import MAX, NONE, decompress, priors_file
from container import split_checksum
from primitives import Cursor, require


@dataclass
class Chunk:
    tag: bytes
    content: bytes
    # The offset of the next chunk, which may start a segment.
    following: int


class PackContainer:
    """A pack whose head and chunks are checked."""

    def __init__(self, data: bytes) -> None:
        head = Cursor(data[12:64], "head")
        require(head.take(4) == b"head", "the first chunk is not head")
        head_size = head.uint(4)
        require(head.uint(1) == 1, "unknown major version")
        require(head_size == 44, "the head's size is not 44")
        _minor, self.codec, self.height = head.take(3)
        self.salt = head.take(4)
        size, self.top, self.entries, self.total = (head.uint(8) for _ in range(4))
        require(head.uint(4) == crc32(data[12:60]), "the head's checksum is wrong")
        require(self.codec <= MAX, "unknown codec")
        require(self.height <= 32, "the height is above 32")
        require(size == len(data), "the size of the pack is not that of the file")
        self.chunks = _read_segments(data)
        self._budget = (8 << 20) + 1024 * len(data)

    def spend(self, size: int) -> None:
        self._budget -= size
        require(self._budget >= 0, "over the limit of size")

    def frame(self, offset: int, tag: bytes) -> Cursor:
        """The decoded data of the frame in a chunk."""
        chunk = self.chunks.get(offset)
        require(chunk and chunk.tag == tag, f"no {tag.decode()} chunk at {offset}")
        content, checksum = split_checksum(self.chunks[offset].content, "frame")
        place = self.salt + offset.to_bytes(8, "little")
        require(crc32(place + content) == checksum, "a frame's checksum is wrong")
        frame = Cursor(content, "frame")
        priors, size = frame.uint(1), frame.varint()
        require(priors <= 1, "unknown priors")
        require(size <= 16 << 20, "a frame's decoded size is above 16 MiB")
        require(size == frame.left() or self.codec != NONE, "compressed data under the codec none")
        self.spend(size)
        data = decompress(self.codec, frame.take(frame.left()), size, priors_file(priors, "dict"))
        return Cursor(data, tag.decode())


def _read_segments(data: bytes) -> dict[int, Chunk]:
    """All chunks, by their offsets."""
    file = Cursor(data, "file")
    chunks = {}
    while file.left():
        require(file.take(4) == b"RIFF", "a segment does not start with RIFF")
        size, start = file.uint(4), file.at
        segment = Cursor(file.take(size), "segment")
        require(segment.take(4) == b"IRPK", "a segment's form type is not IRPK")
        require(segment.left(), "a segment has no chunk")
        while segment.left():
            offset = start + segment.at
            tag, content = segment.take(4), segment.take(segment.uint(4))
            require(segment.uint(len(content) % 2) == 0, "a pad byte is not zero")
            require(tag != b"JUNK" or not any(content), "JUNK is not zeros")
            following = start + segment.at + (0 if segment.left() else 12)
            chunks[offset] = Chunk(tag, content, following)
    return chunks
