"""Section 2 of max.md: decisions, and the symbols that are made of them."""

import struct
from bisect import bisect_left
from enum import IntEnum
from functools import reduce

from primitives import WRAP, require

WEIGHTS = 33 * 8 * 8 * 3
RATES = [170, 102, 73, 57, 46, 39, 34, 24]


class Question(IntEnum):
    """Where several questions go together, the first."""

    FRAMING = 0
    LENGTH = 1
    BYTE_AS_EXPECTED = 3
    BYTE = 4
    OP_AS_GUIDE = 7
    OP = 8
    LARGE_OP = 9
    TAG_AS_GUIDE = 11
    TAG = 12
    NUMBER = 13
    IS_LISTED = 15
    CLASS = 16
    IS_BACKWARD = 17
    FIRST_GUESS = 18


def mix(first: int, more: int) -> int:
    product = ((first ^ more * 0x85EBCA6B) + 1) * 0x9E3779B1 % WRAP
    return product ^ product >> 15


def h(*numbers: int) -> int:
    return reduce(mix, numbers)


def note(bits: int, truth: bool) -> int:
    return (2 * bits + truth) % WRAP


def clamp(number: int, least: int, most: int) -> int:
    return max(least, min(number, most))


def signed(number: int) -> int:
    return (number + WRAP // 2) % WRAP - WRAP // 2


def zigzag(difference: int) -> int:
    difference = signed(difference)
    return 2 * difference if difference >= 0 else -2 * difference - 1


def _chances() -> list[int]:
    chances, against = [], WRAP
    for _ in range(2560):
        chances.append((1 << 48) // (WRAP + against))
        against -= against >> 8
    return chances


CHANCES = _chances()
_UPPER_ODDS = [bisect_left(CHANCES, 64 * j + 32) for j in range(512, 1024)]
ODDS = [-odds for odds in reversed(_UPPER_ODDS)] + _UPPER_ODDS


class RangeDecoder:
    def __init__(self, stored: bytes) -> None:
        self.stored, self.at = stored, 0
        self.range, self.offset = (1 << 64) - 1, self._take(8)
        self.left = 1024 * len(stored)

    def _take(self, size: int) -> int:
        self.at += size
        return int.from_bytes(self.stored[self.at - size : self.at].ljust(size, b"\0"), "big")

    def decision(self, chance: int) -> int:
        self.left -= 1
        require(self.left >= 0, "a slice takes too many decisions")
        scale = self.range >> 16
        require(self.offset < scale << 16, "the offset lies outside the range")
        decision = self.offset < scale * chance
        if decision:
            self.range = scale * chance
        else:
            self.offset -= scale * chance
            self.range = scale * (65536 - chance)
        if self.range < 1 << 48:
            self.range <<= 16
            self.offset = self.offset << 16 | self._take(2)
        return int(decision)


class Decisions:
    def __init__(self, stored: bytes, size: int, trained: bytes) -> None:
        self.coder = RangeDecoder(stored)
        self.weights = [16 * weight for weight in struct.unpack_from(f"<{WEIGHTS}h", trained)]
        self.priors = trained[2 * WEIGHTS :]
        self.places = 16 * clamp(size, 1 << 8, 1 << 16)
        self.counters: dict[int, tuple[int, int]] = {}

    def _decision(self, question: int, keys: list[int], node: int) -> int:
        seen, total = [], 0
        for position, key in enumerate(keys):
            place, check = key * self.places >> 32 ^ node, key % 65536 | 1
            found, state = self.counters.get(place, (0, 0))
            state = state if found == check else 1 << 15
            prior_place = key * (len(self.priors) // 2) >> 32 ^ node
            found, prior = struct.unpack_from("Bb", self.priors, 2 * prior_place)
            inputs = [ODDS[state >> 6], 16 * prior if found == key % 256 else 0, 256]
            weighed = list(enumerate(inputs, ((question * 8 + position) * 8 + state % 8) * 3))
            total += sum(self.weights[at] * value for at, value in weighed)
            seen.append((place, check, state, weighed))
        odds = clamp(total >> 16, -2559, 2559)
        chance = CHANCES[odds] if odds >= 0 else 65536 - CHANCES[-odds]
        decision = self.coder.decision(chance)

        error = 65536 * decision - chance
        for place, check, state, weighed in seen:
            for at, value in weighed if abs(error) >= 512 else []:
                self.weights[at] = signed(self.weights[at] + (error * value + (1 << 14) >> 15))
            p, count = divmod(state, 8)
            p += (8191 * decision - p) * RATES[count] >> 8
            self.counters[place] = check, 8 * p + min(count + 1, 7)
        return decision

    def nibble(self, question: int, contexts: list[int], salts: tuple[int, int], width: int) -> int:
        keys = [mix(c + mix(salts[i > 0], question), i) for i, c in enumerate(contexts)]
        node = 1
        for _ in range(width):
            node = 2 * node + self._decision(question, keys, node)
        return node - (1 << width)

    def flag(self, question: int, contexts: list[int]) -> int:
        return self.nibble(question, contexts, (0, 0), 1)

    def byte(self, question: int, contexts: list[int]) -> int:
        high = self.nibble(question, contexts, (0, 0), 4)
        return high << 4 | self.nibble(question, contexts, (high + 1, high + 1), 4)

    def number(self, question: int, contexts: list[int], like: int, most: int = 32) -> int:
        size, step = 0, 15
        while step == 15:
            hint = 16 if size > like.bit_length() else min(like.bit_length() - size, 15)
            step = self.nibble(question, contexts, (hint, size), 4)
            size += step
            require(size <= most, "a number has too many bits")
        known, left = min(size, 1), size - 1
        while left > 0:
            width = min(left, 4)
            hint = (like >> left - width) % (1 << width) if like >> left == known else 16
            left -= width
            salts = h(hint, width), h(size, left, known)
            known = known << width | self.nibble(question + 1, contexts, salts, width)
        return known
