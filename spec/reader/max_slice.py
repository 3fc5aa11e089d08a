"""Sections 3 and 5 of max.md: segments, and the model of instructions."""

from max_decisions import Decisions, Question, clamp, h, mix, note, zigzag
from max_references import ROLES, Reference
from max_state import Field, Instruction, Page, State
from max_text import Text
from model import BLOB, F64, I64, STR
from primitives import WRAP, require, unzigzag

LAST_OPERAND, CHILDREN = 8, 12


class Slice:
    """Decodes stored bytes into `out`."""

    def __init__(self, stored: bytes, size: int, trained: bytes) -> None:
        self.read = Decisions(stored, size, trained)
        self.text = Text(self.read, size)
        self.state = State()
        self.out = bytearray()
        while len(self.out) < size:
            if self.read.flag(Question.FRAMING, [0]):
                self.state.page = Page()
                while code := self._code():
                    self._follow(code)
                    self._fields()
            else:
                length = self.read.number(Question.LENGTH, [0], 0) + 1
                self.text.start(0, 0)
                self.out.extend(self.text.byte() for _ in range(length))

    def _write(self, number: int) -> None:
        while number >= 128:
            self.out.append(128 | number % 128)
            number >>= 7
        self.out.append(number)

    def _code(self) -> int:
        state, page, o = self.state, self.state.page, self.state.o
        page.next = page.undefined(page.last)
        guess, gap = state.instructions[state.guide].code, min((page.next - page.last) % WRAP, 4)
        contexts = [0, h(o[1], page.parent()), o[2], o[4]]
        contexts += [
            h(guess, state.op_misses % 16, state.misses % 4),
            h(o[1], *(value.type.identity for value in page.first_two_unused())),
            h(o[1], h(gap, page.first_unused().class_, page.named(page.next).site)),
            state.instructions[-1].shape,
        ]
        guessed = [mix(context, guess) for context in contexts]
        if state.op_misses % 256 == 0 and self.read.flag(Question.OP_AS_GUIDE, guessed):
            code = guess
        elif (code := self.read.byte(Question.OP, contexts)) == 255:
            code = self.read.number(Question.LARGE_OP, contexts, guess, 17)
            require(code <= 1 << 16, "an op is too large")
        self._write(code)
        return code

    def _follow(self, code: int) -> None:
        state, old = self.state, self.state.o
        differs = code != state.instructions[state.guide].code
        state.op_misses = note(state.op_misses, differs)
        o = state.o = [0, code] + [mix(earlier, code) for earlier in old[1:6]]
        content = state.instructions[-1].content
        histories = [h(code, content, old[2], 1), h(o[6], 2), h(o[3], 3), h(code, 4)]
        tried = histories if differs else histories[: state.op_misses % 4 != 0]
        found = (state.successors[key] for key in tried if key in state.successors)
        state.guide = next(found, 0 if differs else state.guide)
        state.successors.update(dict.fromkeys(histories, len(state.instructions)))
        state.instructions.append(Instruction(code))

    def _fields(self) -> None:
        state, now, parents = self.state, self.state.instructions[-1], self.state.page.parents
        guides, previous, children = iter(state.instructions[state.guide].fields), Field(), 0
        while tag := self._tag((model := next(guides, Field())).tag, previous.tag):
            site = h(now.code, tag, min(len(now.fields), 12) if tag <= LAST_OPERAND else 0)
            model = model if model.tag == tag else Field()
            if tag in ROLES:
                previous = Reference(self.read, state, tag, site, model).field(tag)
                self._write(previous.value.name)
            elif tag in (STR, BLOB):
                previous = self._string(tag, model)
            else:
                previous = self._number(tag, site, model, previous.step)
            children = previous.word if tag == CHILDREN else children
            now.fields.append(previous)
        state.guide += state.guide != 0
        if parents:
            code, left = parents.popleft()
            parents.extendleft([(code, left - 1)] if left > 1 else [])
        if children:
            parents.append((now.code, children))

    def _tag(self, guess: int, previous: int) -> int:
        state, now = self.state, self.state.instructions[-1]
        contexts = [h(previous, state.guide != 0, guess), now.tags, h(now.tags, now.number)]
        contexts.append(h(now.types, now.tags, state.page.parent()))
        if state.guide and self.read.flag(Question.TAG_AS_GUIDE, [mix(c, guess) for c in contexts]):
            tag = guess
        else:
            tag = self.read.nibble(Question.TAG, contexts, (0, 0), 4)
            require(tag <= CHILDREN, "a field has an unknown tag")
        now.tags = mix(now.tags, tag)
        self.out.append(tag)
        return tag

    def _string(self, tag: int, model: Field) -> Field:
        now, place, string = self.state.instructions[-1], len(self.text.history), bytearray()
        self.text.start(now.code, model.word)
        while (byte := self.text.byte()) or not self.read.flag(Question.FRAMING, [tag]):
            string.append(byte)
        self._write(len(string))
        self.out += string
        content = h(0, *string)
        now.content, now.shape = mix(now.content, content), mix(now.shape, content)
        return Field(tag, word=place)

    def _number(self, tag: int, site: int, model: Field, previous_step: int) -> Field:
        state, (before, now) = self.state, self.state.instructions[-2:]
        key, is_wide = h(site, now.number), tag in (I64, F64)
        last, gain = state.series.get(key, (0, 0))
        by_step = gain > 4 and not is_wide
        like = model.step if by_step else model.word
        contexts = [h(state.misses % 8, state.op_misses % 2), site, h(site, now.types)]
        contexts += [h(site, like), h(key, last), h(key, before.shape)]
        contexts = [c + by_step for c in [*contexts, h(key, state.o[3], previous_step)]]
        number = self.read.number(Question.NUMBER, contexts, like, 64 if is_wide else 32)
        number = (last + unzigzag(number)) % WRAP if by_step else number
        self._write(number)

        word, step = number % WRAP ^ number >> 32, zigzag(number - last)
        if word != last:
            gain += word.bit_length() - step.bit_length() - 1
            state.series[key] = word, clamp(gain, -16, 32)
        state.misses = note(state.misses, word != model.word)
        if tag != CHILDREN:
            now.number, now.content, now.shape = word, mix(now.content, word), mix(now.shape, word)
        return Field(tag, word=word, step=step)
