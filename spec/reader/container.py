"""Sections 3 to 3.2 and 9 of format.md: from the bytes of a file to decoded pages."""

from dataclasses import dataclass
from zlib import crc32

from compression import MAX, NONE, decompress, priors_file
from primitives import WRAP, Cursor, require

# For each section: the number of counts of a page, the plain columns, and the coded ones.
SECTIONS = {
    "instructions": (3, b"SLin SLin SLcr SLcr SLeo SLid SLid SLse SLst", b"sLin sLcr sLeo"),
    "raw locations": (1, b"Srs4", b"srs4"),
    "debug locations": (1, b"Sdsr", b"sdsr"),
    "symbol index": (0, b"Ssym", b"ssym"),
    "attachments": (0, b"Satt", b"satt"),
}
PLAIN_TAGS = {tag for _, plain, _ in SECTIONS.values() for tag in plain.split()}
CODED_TAGS = {tag for _, _, coded in SECTIONS.values() for tag in coded.split()}
DIALECTS = {1: "spirv", 2: "slang"}

Chunk = tuple[bytes, bytes]


@dataclass
class Entry:
    """A page as its page table describes it."""

    counts: list[int]
    stored: list[int]
    decoded: list[int]
    checksum: int


@dataclass
class Page:
    counts: list[int]
    slices: list[bytes]


def read_chunks(data: bytes, form: bytes) -> list[Chunk]:
    file = Cursor(data, "file")
    require(file.take(4) == b"RIFF", "the file does not start with RIFF")
    require(file.uint(4) == len(data) - 8, "the RIFF size is not the file's length less 8")
    require(file.take(4) == form, f"the form type is not {form.decode()}")
    chunks: list[Chunk] = []
    while file.left():
        require(len(chunks) < 1024, "more than 1,024 chunks")
        tag, size = file.take(4), file.uint(4)
        chunks.append((tag, file.take(size)))
        require(file.uint(size % 2) == 0, "a pad byte is not zero")
    return chunks


def split_checksum(content: bytes, what: str) -> tuple[bytes, int]:
    chunk = Cursor(content, what)
    return chunk.take(len(content) - 4), chunk.uint(4)


class Container:
    """A file whose chunks and header are checked."""

    def __init__(self, data: bytes) -> None:
        chunks = read_chunks(data, b"IRPM")
        require(chunks and chunks[0][0] == b"head", "the first chunk is not head")
        content, checksum = split_checksum(chunks[0][1], "header")
        header = Cursor(content, "header")
        require(header.uint(1) == 1, "unknown major version")
        outline = b"".join(tag + len(body).to_bytes(4, "little") for tag, body in chunks)
        require(crc32(content + outline) == checksum, "the header's checksum is wrong")

        minor = header.uint(1)
        self.has_ids, self.codec = divmod(header.uint(1), 128)
        require(self.codec <= MAX, "unknown codec")
        self.priors = header.uint(1)
        require(self.priors <= 1, "unknown priors")
        dialect = header.uint(1)
        require(dialect == 0 or dialect in DIALECTS, "unknown dialect")
        self.dialect = DIALECTS[dialect] if dialect else header.name()
        self.dialect_version = header.varint()

        self._tables = self._pick_tables(chunks[1:])
        self._entries = {section: self._page_table(header, section) for section in SECTIONS}
        if minor == 0:
            header.finish()

        pages = self._entries["instructions"]
        self.heads = sum(page.counts[0] for page in pages)
        self.count = self.heads + sum(page.counts[1] for page in pages)
        require(self.count < WRAP - 1, "the number of instructions is not below 2^32 - 1")
        size = 32 * self.count + sum(sum(e.decoded) for t in self._entries.values() for e in t)
        require(self.count <= 1 << 27, "over the limit of instructions")
        require(size < WRAP and size <= (8 << 20) + 1024 * len(data), "over the limit of size")

    def pages(self, section: str) -> list[Page]:
        """The decoded pages of a section; none if it is absent."""
        entries = self._entries[section]
        chunks = {tag: Cursor(content, tag.decode()) for tag, content in self._tables.items()}
        tags = self._columns(section)
        columns = [
            [chunks[tag].take(entry.stored[column]) for entry in entries]
            for column, tag in enumerate(tags)
        ]
        pages = []
        for entry, stored in zip(entries, zip(*columns)):
            require(crc32(b"".join(stored)) == entry.checksum, "a page's checksum is wrong")
            slices = []
            for tag, data, size in zip(tags, stored, entry.decoded):
                dictionary = priors_file(self.priors, "dict") if tag == b"sLin" else b""
                slices.append(decompress(self.codec, data, size, dictionary))
            pages.append(Page(entry.counts, slices))
        return pages

    def _columns(self, section: str) -> list[bytes]:
        _, plain, coded = SECTIONS[section]
        return (plain if self.codec == NONE else coded).split()

    def _pick_tables(self, chunks: list[Chunk]) -> dict[bytes, bytes]:
        own = PLAIN_TAGS if self.codec == NONE else CODED_TAGS
        tables: dict[bytes, bytes] = {}
        for tag, content in chunks:
            require(tag != b"head", "a second head chunk")
            if tag in PLAIN_TAGS | CODED_TAGS:
                require(tag in own, f"{tag.decode()} does not go with the codec")
                require(tag not in tables, f"{tag.decode()} occurs twice")
                tables[tag] = content
            elif tag != b"JUNK":
                kept, checksum = split_checksum(content, "unknown chunk")
                require(crc32(kept) == checksum, "an unknown chunk's checksum is wrong")
        return dict.fromkeys(own, b"") | tables

    def _page_table(self, header: Cursor, section: str) -> list[Entry]:
        tags = self._columns(section)
        rest = {tag: len(self._tables[tag]) for tag in tags}
        if section != "instructions" and not any(rest.values()):
            return []
        count = header.varint()
        require(count >= 1, f"{section}: no pages")
        entries = []
        for page in range(count):
            counts = [header.varint() for _ in range(SECTIONS[section][0])]
            stored, decoded = [], []
            for column, tag in enumerate(tags):
                is_rest = page == count - 1 and tag not in tags[column + 1 :]
                size = rest[tag] if is_rest else header.varint()
                require(size <= rest[tag], f"the slices exceed {tag.decode()}")
                rest[tag] -= size
                stored.append(size)
                decoded.append(size + (header.varint() if self.codec != NONE and size else 0))
            entries.append(Entry(counts, stored, decoded, header.uint(4)))
        for numbers in zip(*(entry.counts + entry.decoded for entry in entries)):
            require(sum(numbers) < WRAP, f"{section}: a sum over the pages is not below 2^32")
        return entries
