"""Sections 6.2 and 6.3 of max.md: references and names."""

from max_decisions import Decisions, Question, h, mix, note, zigzag
from max_state import INDEX, NONE, PENDING, Field, State, Value, leave, raise_in
from primitives import WRAP, unzigzag

OPERAND, TYPE, NAME = range(3)
ROLES = {1: OPERAND, 8: OPERAND, 9: TYPE, 10: TYPE, 11: NAME}


class Reference:
    """Reads one field."""

    def __init__(self, read: Decisions, state: State, tag: int, site: int, model: Field) -> None:
        self.read, self.state, self.page, self.model = read, state, state.page, model
        self.time, self.now = len(state.instructions) - 1, state.instructions[-1]
        self.role, self.by_index = ROLES[tag], tag in (1, 9)
        self.question = Question.FIRST_GUESS + 5 * self.role
        is_operand, page = self.role == OPERAND, state.page
        self.where = h(site, self.now.number if is_operand else 0)
        self.base = page.last_pending if is_operand and not page.parents else page.last
        self.base = page.last_import if self.by_index else self.base
        self.history = h(self.where, page.last_operand if is_operand else self.now.types)

    def field(self, tag: int) -> Field:
        number = self._number()
        is_new = (self.by_index, number) not in self.page.values
        value = self.page.values.setdefault((self.by_index, number), Value(number, self.page))
        (self._define if self.role == NAME else self._refer)(value, is_new)
        if self.model.value is not NONE:
            self.model.value.twin = value
        return Field(tag, value=value, step=zigzag(number - self.base))

    def _name_of(self, value: Value) -> int | None:
        value = self.page.here(value)
        return None if value is NONE or (value.class_ == INDEX) != self.by_index else value.name

    def _guesses(self) -> list[int | None]:
        page, model, first = self.page, self.model.value, self.now.first
        follower = self.state.followers.get(self.history, NONE)
        if self.role == OPERAND:
            values = [model.twin, *page.first_two_unused(), model, follower, page.first_unused()]
            fresh = page.unknown(page.last) if page.parents else page.pending(page.last_pending)
            return [*map(self._name_of, values), None if self.by_index else fresh]
        if self.role == TYPE:
            values = [follower, first.type, first.type.inner, model, page.named(page.last + 1)]
            return [*map(self._name_of, values), None, None]
        names = [page.next, page.unknown(page.last), page.pending(page.last)]
        names += [page.undefined(page.left), (page.greatest + 1) % WRAP]
        names += [self._name_of(model.twin), None]
        return [None if n is None or page.named(n).class_ != PENDING else n for n in names]

    def _number(self) -> int:
        state, where, guesses = self.state, self.where, self._guesses()
        for rank, guess in enumerate(dict.fromkeys(g for g in guesses if g is not None)):
            hint = sum(64 >> at for at, other in enumerate(guesses) if other == guess)
            value = self.page.values.get((self.by_index, guess), NONE)
            if self._ask(self.question + min(rank, 1), value, hint, rank):
                return guess

        contexts = [self.role, where, h(where, state.o[2])]
        contexts += [h(where, state.o[3], self.now.latest.class_), h(where, self.now.types)]
        contexts.append(h(where, self.model.value.class_))
        if self.read.flag(Question.IS_LISTED, contexts):
            class_ = INDEX if self.by_index else PENDING
            if not self.by_index and self.role != NAME:
                class_ = self.read.byte(Question.CLASS, contexts)
            values = self.page.lists[class_]
            for rank, value in enumerate(v for v in values if v.name not in guesses):
                hint = (len(values) - 1 - values.index(value)).bit_length()
                if self._ask(self.question + 2, value, hint, min(rank, rank.bit_length() + 1)):
                    return value.name

        like = unzigzag(self.model.step)
        contexts = [h(like < 0, state.misses % 4, state.op_misses % 8), where, h(where, state.o[2])]
        contexts += [h(where, like), h(where, state.instructions[-2].shape)]
        backward = self.read.flag(Question.IS_BACKWARD, contexts)
        step = self.read.number(self.question + 3, [c + backward for c in contexts], abs(like))
        return (self.base - step if backward else self.base + step) % WRAP

    def _ask(self, question: int, v: Value, hint: int, rank: int) -> int:
        state, now, where, model = self.state, self.now, self.where, self.model.value
        age = 0 if v is NONE else self.time - v.time
        age = min(age, age.bit_length() + 5)
        kinship = (v.type is now.latest.type) + 2 * (v.type is now.latest.type.inner)
        kinship += 4 * (v is now.latest) + 8 * (v.inner is now.first.type)
        likeness = (v.type.identity == model.type.identity) + 2 * (v.class_ == model.class_)
        contexts = [
            h(where, hint, rank),
            h(hint, min(rank, 3), likeness, state.misses % 8, state.op_misses % 4),
            h(where, v.class_, v.uses, age, hint),
            h(where, now.types, v.type.identity, v.class_),
            h(where, v.identity),
            h(where, v.site, v.uses, kinship),
            h(where, state.o[3], age, v.class_),
            h(v.identity, self.page.last_operand),
        ]
        return self.read.flag(question, contexts)

    def _define(self, v: Value, is_new: bool) -> None:
        page, now = self.page, self.now
        if (v.name - page.last) % WRAP > 8:
            page.left = page.last
        page.last, page.next, page.greatest = v.name, v.name, max(page.greatest, v.name)
        leave(page.lists[v.class_], v)
        if is_new and now.type is not NONE and page.parents:
            raise_in(page.unused, v)
        v.class_, v.type, v.inner = 2 + now.code % 254, now.type, now.latest
        v.uses, v.is_head, v.time = 0, not page.parents, self.time
        page.identify(v, now.content)
        raise_in(page.lists[v.class_], v)

    def _refer(self, v: Value, is_new: bool) -> None:
        state, page, now, model = self.state, self.page, self.now, self.model.value
        if is_new:
            v.class_ = INDEX if self.by_index else PENDING
            page.identify(v, v.name if self.by_index else self.where)
        if v.class_ == INDEX:
            page.last_import = v.name
        elif v.class_ == PENDING:
            page.last_pending = v.name
        elif (v.name - page.last) % WRAP < (page.next - page.last) % WRAP:
            page.last = v.name
        is_passed_on = v.class_ == PENDING or not (self.by_index or v.is_head or v.site)
        if not v.uses:
            leave(page.unused, v)
        v.uses, v.site, v.time = min(v.uses + 1, 3), self.where, self.time
        raise_in(page.lists[v.class_], v)
        state.followers[self.history] = v
        state.misses = note(state.misses, v not in (page.here(model), page.here(model.twin)))
        now.content, now.types = mix(now.content, v.identity), mix(now.types, v.type.identity)
        now.shape = mix(now.shape, v.type.identity if is_passed_on else v.identity)
        if self.role == TYPE:
            now.type = v
            return
        now.first, now.latest = v if now.first is NONE else now.first, v
        if not is_passed_on:
            page.last_operand = v.identity
