"""Section 4 of max.md: the text model."""

from max_decisions import Decisions, Question, clamp, h, mix, note
from primitives import WRAP


class Text:
    def __init__(self, read: Decisions, size: int) -> None:
        self.read = read
        self.history = bytearray(1)
        self.slots = 1 << (clamp(size, 1 << 8, 1 << 22) - 1).bit_length()
        self.places: dict[int, int] = {}
        self.missed = 0
        self.start(0, 0)

    def start(self, site: int, place: int) -> None:
        self.site, self.place, self.run = site, place, 0
        self.word, self.previous, self.recent = 0, site, site << 8

    def byte(self) -> int:
        byte = self._read()
        is_hit = self.place != 0 and byte == self.history[self.place]
        self.missed = note(self.missed, not is_hit)
        self.run = min(self.run + 1, 1024) if is_hit else 0
        self.place += self.place != 0
        self.history.append(byte)
        self.recent = (self.recent << 8 | byte) % (1 << 64)
        if bytes([byte]).isalpha() or byte == ord("_"):
            self.word = mix(self.word, byte)
        elif self.word:
            self.previous, self.word = self.word, 0
        self._find_match()
        return byte

    def _read(self) -> int:
        expected, run, word = self.history[self.place], self.run, self.word
        r1, r2, r3, r4 = (self.recent % (1 << 8 * size) for size in (1, 2, 3, 4))
        if run >= 4:
            contexts = [h(run.bit_length(), self.missed % 256)]
            contexts += [h(expected, r) for r in (r1, r2, r4)] + [h(expected, word, self.previous)]
            if self.read.flag(Question.BYTE_AS_EXPECTED, contexts):
                return expected
        contexts = [self.site, r1, r2, r3, h(word, 0 if word else self.previous, r1)]
        contexts.append(h(expected, min(run, 4), self.missed % 4))
        return self.read.byte(Question.BYTE + (run > 0) + (run >= 4), contexts)

    def _find_match(self) -> None:
        history, (high, low) = self.history, divmod(self.recent, WRAP)
        for key in h(low, high, 1), h(low, 0):
            place = self.places.get(key % self.slots, 0)
            self.places[key % self.slots] = len(history)
            run = 0
            while run < min(place, 24) and history[place - 1 - run] == history[-1 - run]:
                run += 1
            if place != len(history) and run >= 4 and run > self.run:
                self.place, self.run = place, run
