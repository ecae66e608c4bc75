"""Find a blocked domain, phone number or phrase among a message's folded tokens."""

cimport cython

from smsift.kernels cimport tokens as t
from smsift.kernels.texts cimport Texts, fetch_early
from smsift.kernels.tokens cimport Token, mix
from smsift.worker.policy_clues cimport LONGEST_NUMBER, LONGEST_SHORT_CODE, country_code_size
from smsift.worker.policy_table cimport Marks, Slot, is_marked, word_of

import re

from smsift.errors import InputError

cdef enum:
    LONGEST_PHRASE = 32
    SHORTEST_NUMBER = 4
    NO_NUMBERS = LONGEST_NUMBER + 1

_PHONE = re.compile(r"(\+|00)?([0-9 .()/-]+)")


@cython.final
cdef class Blocklist:
    """Clues are collected text by text, and matched many texts at a time."""

    def __cinit__(self):
        self._names, self._words = RuleTable(), RuleTable()
        self._pairs, self._phrases = RuleTable(), RuleTable()
        self._fewest_digits = NO_NUMBERS
        self._tokenizer = Tokenizer()

    def add_domain(self, str domain, int32_t tenant, int32_t rule):
        """The domain is not folded: to block a look-alike must not block what it imitates."""
        self._has_domains = True
        self._names.add_domain(domain.encode(), tenant, rule)

    def add_phone(self, str phone, int32_t tenant, int32_t rule):
        """A number with its country code is blocked in its national form too."""
        found = _PHONE.fullmatch(phone.strip().replace("(0)", ""))
        digits = re.sub(r"\D", "", found[2]).lstrip("0").encode() if found else b""
        if not SHORTEST_NUMBER <= len(digits) <= LONGEST_NUMBER:
            raise InputError(f"a phone number has {SHORTEST_NUMBER} to {LONGEST_NUMBER} digits")
        self._add_number(digits, tenant, rule)
        national = digits[country_code_size(digits):].lstrip(b"0")
        if found[1] and len(national) > LONGEST_SHORT_CODE:
            self._add_number(national, tenant, rule)

    cdef int _add_number(self, bytes digits, int32_t tenant, int32_t rule) except -1:
        self._fewest_digits = min(self._fewest_digits, len(digits))
        return self._names.add(mix(int(digits), 0), tenant, rule)

    def add_phrase(self, str phrase, int32_t tenant, int32_t rule):
        cdef Texts one = Texts((phrase,))
        cdef const Tokens* tokens = &self._tokenizer.tokens
        self._tokenizer.read(one.spans[0].data, one.spans[0].size)
        cdef Clues clues = Clues()
        clues.add_units(tokens)
        cdef Keys units = clues.units
        if units.count < 2 and _letters(tokens) < 2:
            raise InputError("a phrase without two letters or digits would match nearly everything")
        if units.count > LONGEST_PHRASE:
            raise InputError(f"a phrase has at most {LONGEST_PHRASE} words or Chinese characters")
        # Each longer beginning is stored too, so a search stops where a word differs.
        cdef uint64_t key = units.items[0]
        for index in range(1, units.count):
            key = _chain(key, units.items[index])
            (self._pairs if index == 1 else self._phrases).insert(key)
        (self._words if units.count == 1 else self._phrases).add(key, tenant, rule)

    cdef int collect(
        self, Clues clues, const Tokens* tokens, const uint8_t* text, bint needs_hosts
    ) except -1:
        """Add those of a text's clues that some rule could match."""
        cdef int32_t digits = 0
        if self._words.count or self._pairs.count or self._fewest_digits != NO_NUMBERS:
            digits = clues.add_units(tokens)
        if self._has_domains or needs_hosts:
            clues.add_hosts(tokens, text)
        if self._fewest_digits != NO_NUMBERS and digits >= self._fewest_digits:
            clues.add_numbers(tokens, self._fewest_digits)
        return 0

    cdef void match_names(self, Keys names, Note* note) noexcept:
        """Give each text that has no rule yet the first that one of its hosts or numbers has."""
        cdef Marks marks = self._names.marks
        cdef Py_ssize_t at
        for at in range(names.count):
            fetch_early(word_of(marks, names.items[at]))
        for at in range(names.count):
            if is_marked(marks, names.items[at]):
                while note.names_end <= at:
                    note += 1
                if not note.rule:
                    note.rule = self._names.rule_at(self._names.find(names.items[at]), note.tenant)

    cdef void match_units(self, Keys units, Note* note) noexcept:
        """Give each text that has no rule yet that of the first phrase in it."""
        cdef const uint64_t* unit = units.items
        cdef const uint64_t* stop = unit + units.count
        units.items[units.count] = 0
        while (unit := self._next_beginning(unit, stop)) < stop:
            while units.items + note.units_end <= unit:
                note += 1
            if not note.rule:
                note.rule = self._match_phrase(unit, units.items + note.units_end, note.tenant)
            unit += 1

    cdef inline const uint64_t* _next_beginning(
        self, const uint64_t* unit, const uint64_t* stop
    ) noexcept:
        """Skip the units at which no phrase can begin."""
        cdef Marks words = self._words.marks, pairs = self._pairs.marks
        cdef bint any_words = self._words.count
        while unit < stop and not (
            is_marked(pairs, _chain(unit[0], unit[1])) or any_words and is_marked(words, unit[0])
        ):
            unit += 1
        return unit

    cdef int32_t _match_phrase(
        self, const uint64_t* unit, const uint64_t* stop, int32_t tenant
    ) noexcept:
        cdef uint64_t key = unit[0]
        cdef int32_t rule = self._words.rule_at(self._words.find(key), tenant)
        cdef const Slot* slot
        cdef Py_ssize_t index
        for index in range(1, stop - unit):
            key = _chain(key, unit[index])
            slot = self._phrases.find(key)
            # Only a pair's mark is read, as its slot would seldom be in the processor's cache.
            if rule or slot == NULL and index > 1:
                break
            rule = self._phrases.rule_at(slot, tenant)
        return rule


cdef inline uint64_t _chain(uint64_t key, uint64_t unit) noexcept:
    """Units are hashes already, so their order is all that is left to mix in."""
    return 5 * key + unit


cdef int32_t _letters(const Tokens* tokens) noexcept:
    cdef Token token
    cdef int32_t total = 0
    for token in tokens.items[:tokens.count]:
        total += token.size * (token.kind != t.SYMBOL)
    return total
