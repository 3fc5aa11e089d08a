"""Section 1 of format.md: numbers, names and columns."""

import struct
from collections.abc import Iterable

WRAP = 1 << 32


class Invalid(Exception):
    """The file breaks a rule of the format, or asks for too much."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Invalid(otherwise)


def unzigzag(z: int) -> int:
    return -(z + 1) // 2 if z % 2 else z // 2


def sums(differences: Iterable[int]) -> list[int]:
    """The running sums from 0, which wrap."""
    total = 0
    return [total := (total + difference) % WRAP for difference in differences]


def records(data: bytes, words: int, what: str) -> list[tuple[int, ...]]:
    """Cuts data into records of so many u32."""
    require(len(data) % (4 * words) == 0, f"{what}: not a whole number of records")
    return list(struct.iter_unpack(f"<{words}I", data))


def u32s(data: bytes, what: str) -> list[int]:
    return [word for (word,) in records(data, 1, what)]


class Cursor:
    """Reads bytes from the front; `what` names them in errors."""

    def __init__(self, data: bytes, what: str) -> None:
        self.data = data
        self.what = what
        self.at = 0

    def left(self) -> int:
        return len(self.data) - self.at

    def finish(self) -> None:
        require(self.left() == 0, f"{self.what}: bytes are left over")

    def take(self, size: int) -> bytes:
        require(0 <= size <= self.left(), f"{self.what}: ends too soon")
        self.at += size
        return self.data[self.at - size : self.at]

    def uint(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def varint(self, bits: int = 32) -> int:
        number = shift = 0
        while True:
            require(shift < 70, f"{self.what}: a varint is longer than 10 bytes")
            byte = self.uint(1)
            number |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                require(number < 1 << bits, f"{self.what}: a varint is not below 2^{bits}")
                return number

    def name(self) -> str:
        try:
            return self.take(self.varint()).decode()
        except UnicodeDecodeError:
            raise Invalid(f"{self.what}: a name is not UTF-8") from None

    def column(self, count: int) -> list[int]:
        numbers = [byte if byte < 224 else byte + 32 * self.varint() for byte in self.take(count)]
        require(all(n < WRAP for n in numbers), f"{self.what}: a column's number is not below 2^32")
        return numbers

    def text(self) -> bytes:
        end = self.data.find(0, self.at)
        require(end >= 0, f"{self.what}: a text has no zero byte")
        return self.take(end + 1 - self.at)[:-1]
