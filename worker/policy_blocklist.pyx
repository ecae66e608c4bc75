"""Find a blocked domain, phone number or phrase among a message's folded tokens."""

cimport cython
from libc.stdlib cimport free, realloc

from smsift.kernels cimport tokens as t
from smsift.kernels.texts cimport Texts, fetch_early
from smsift.kernels.tokens cimport Link, Token, hash_bytes, mix, origin, run_end
from smsift.worker.policy_table cimport Slot, padded

import re

from smsift.errors import InputError

cdef enum:
    LONGEST_PHRASE = 32
    LONGEST_NUMBER = 15
    LONGEST_SHORT_CODE = 6
    SHORTEST_NUMBER = 4
    HAN_BYTES = 3

_HOST = re.compile(rb"[a-z0-9._-]+")
_PHONE = re.compile(r"(\+|00)?([0-9 .()/-]+)")

# Country codes have three digits, but for 1, 7 and these.
cdef bytes TWO_DIGIT_CODES = (
    bytes([20, 27, 30, 31, 32, 33, 34, 36, 39, 40, 41, 81, 82, 84, 86, 98])
    + bytes([*range(43, 50), *range(51, 59), *range(60, 67), *range(90, 96)])
)


@cython.final
cdef class Blocklist:
    """Holds scratch space, so only one thread may use it at a time."""

    def __cinit__(self):
        self._domains, self._phones = RuleTable(), RuleTable()
        self._words, self._phrases = RuleTable(), RuleTable()
        self._fewest_digits = LONGEST_NUMBER
        self._tokenizer = Tokenizer()

    def __dealloc__(self):
        free(self._units)

    def add_domain(self, str domain, int32_t tenant, int32_t rule):
        """The domain is not folded: to block a look-alike must not block what it imitates."""
        self._domains.add_domain(domain.encode(), tenant, rule)

    def add_phone(self, str phone, int32_t tenant, int32_t rule):
        """A number with its country code is blocked in its national form too."""
        found = _PHONE.fullmatch(phone.strip().replace("(0)", ""))
        digits = re.sub(r"\D", "", found[2]).lstrip("0").encode() if found else b""
        if not SHORTEST_NUMBER <= len(digits) <= LONGEST_NUMBER:
            raise InputError(f"a phone number has {SHORTEST_NUMBER} to {LONGEST_NUMBER} digits")
        self._add_number(digits, tenant, rule)
        national = digits[_country_code_size(digits):].lstrip(b"0")
        if found[1] and len(national) > LONGEST_SHORT_CODE:
            self._add_number(national, tenant, rule)

    cdef int _add_number(self, bytes digits, int32_t tenant, int32_t rule) except -1:
        self._fewest_digits = min(self._fewest_digits, len(digits))
        return self._phones.add(mix(int(digits), 0), tenant, rule)

    def add_phrase(self, str phrase, int32_t tenant, int32_t rule):
        cdef Texts one = Texts((phrase,))
        cdef const Tokens* tokens = &self._tokenizer.tokens
        self._tokenizer.read(one.spans[0].data, one.spans[0].size)
        cdef int32_t count = self._cut(tokens), index, letters = 0
        for index in range(count):
            letters += self._units[index].end - self._units[index].start
        if letters < 2:
            raise InputError("a phrase without two letters or digits would match nearly everything")
        if count > LONGEST_PHRASE:
            raise InputError(f"a phrase has at most {LONGEST_PHRASE} words or Chinese characters")
        # Each beginning of two words or more is stored, so a search stops where a word differs.
        cdef uint64_t key = self._units[0].hash
        for index in range(1, count):
            key = mix(self._units[index].hash, key)
            self._phrases.insert(key)
        (self._phrases if count > 1 else self._words).add(key, tenant, rule)

    cdef int32_t match(self, const Tokens* tokens, const uint8_t* text, int32_t tenant) except -1:
        """Return the rule that blocks a text, or 0."""
        cdef int32_t rule = self._match_links(tokens, text, tenant) if self._domains.count else 0
        if rule or not (self._phones.count or self._words.count or self._phrases.count):
            return rule
        cdef int32_t count = self._cut(tokens), index
        cdef const Unit* units = self._units
        for index in range(1, count):
            fetch_early(self._phrases.marks_of(mix(units[index].hash, units[index - 1].hash)))
        if self._phones.count:
            rule = self._match_phones(tokens, count, tenant)
        return rule or self._match_phrases(count, tenant)

    cdef int32_t _cut(self, const Tokens* tokens) except -1:
        """Fill the units and count them. Chinese words depend on context, so characters serve."""
        cdef Unit* unit = self._units
        if tokens.size >= self._capacity:
            unit = <Unit*>realloc(self._units, (2 * tokens.size + 1) * sizeof(Unit))
            if unit == NULL:
                raise MemoryError
            self._units, self._capacity = unit, 2 * tokens.size + 1
        cdef const Token* token
        cdef int32_t index, at, end, stop
        for index in range(tokens.count):
            token = tokens.items + index
            at, stop = token.start, token.start + token.size
            if token.kind == t.WORD or token.kind == t.GLYPH:
                unit[0] = Unit(token.hash, at, stop)
                unit += 1
                continue
            while at < stop and token.kind != t.SYMBOL:
                end = at + HAN_BYTES
                if token.kind != t.CHINESE:
                    end = min(run_end(tokens, at, t.ALPHANUMERIC), stop)
                if end > at:
                    unit[0] = Unit(hash_bytes(tokens.folded + at, end - at), at, end)
                    unit += 1
                at = max(end, at + 1)
        return unit - self._units

    cdef int32_t _match_phrases(self, int32_t count, int32_t tenant) noexcept:
        cdef const Unit* units = self._units
        cdef const Slot* slot
        cdef int32_t first, last, rule
        cdef uint64_t key
        for first in range(count):
            key = units[first].hash
            if self._words.count:
                rule = self._words.rule_at(self._words.find(key), tenant)
                if rule:
                    return rule
            for last in range(first + 1, count):
                key = mix(units[last].hash, key)
                slot = self._phrases.find(key)
                if slot == NULL:
                    break
                rule = self._phrases.rule_at(slot, tenant)
                if rule:
                    return rule
        return 0

    cdef int32_t _match_phones(self, const Tokens* tokens, int32_t count, int32_t tenant) noexcept:
        cdef int32_t first, start, rule, digits = 0, found = 0
        # Backwards, to know how many digits follow: most numbers are too short to look up.
        for first in range(count - 1, -1, -1):
            start = self._units[first].start
            digits += self._units[first].end - start
            digits *= tokens.classes[start] & t.DIGIT != 0
            if digits < self._fewest_digits:
                continue
            rule = self._match_number(tokens, first, count, 0, tenant)
            if not rule and start and tokens.plain[start - 1] == c"+":
                rule = self._match_number(
                    tokens, first, count, _country_code_size(tokens.plain + start), tenant
                )
            found = rule or found
        return found

    cdef int32_t _match_number(
        self, const Tokens* tokens, int32_t first, int32_t count, int32_t skipped, int32_t tenant
    ) noexcept:
        """Join groups of digits from `first` on, and look up the number after each."""
        cdef const Unit* unit
        cdef uint64_t number = 0
        cdef int32_t digits = 0, last, at, rule
        for last in range(first, min(count, first + LONGEST_NUMBER + 2)):
            unit = self._units + last
            if last > first and not _separates_groups(tokens.plain, (unit - 1).end, unit.start):
                return 0
            for at in range(unit.start + (skipped if last == first else 0), unit.end):
                number = number * 10 + tokens.plain[at] - c"0"
                digits += number > 0
                if not tokens.classes[at] & t.DIGIT or digits > LONGEST_NUMBER:
                    return 0
            # A short code stands in one piece: 12.345 is an amount, and 012345 a login code.
            if digits > LONGEST_SHORT_CODE or last == first and digits == unit.end - unit.start:
                rule = self._phones.rule_at(self._phones.find(mix(number, 0)), tenant)
                if rule:
                    return rule
        return 0

    cdef int32_t _match_links(
        self, const Tokens* tokens, const uint8_t* text, int32_t tenant
    ) except -1:
        cdef const Link* link
        cdef int32_t index, size, rule = 0
        for index in range(tokens.link_count):
            link = tokens.links + index
            size = link.host_end - link.host
            rule = self._domains.match_host(tokens.folded + link.host, size, tenant)
            if not rule and link.findings & t.PUNYCODE:
                written = text[origin(tokens, link.host):origin(tokens, link.host_end)]
                written = written.decode("utf-8", "replace").lower().encode()
                rule = self._match_written(written, tenant)
            if rule:
                return rule
        if tokens.findings & (t.POSSIBLE_LINK | t.HAS_EMAIL):
            for host in _HOST.findall(tokens.plain[:tokens.size].lower()):
                if b"." in <bytes>host:
                    rule = rule or self._match_written((<bytes>host).strip(b"._-"), tenant)
        return rule

    cdef int32_t _match_written(self, bytes host, int32_t tenant) except -1:
        whole = padded(host)
        return self._domains.match_host(whole, len(host), tenant)


cdef inline bint _separates_groups(const uint8_t* text, int32_t start, int32_t end) noexcept:
    cdef int32_t at
    if end - start > 3:
        return False
    for at in range(start, end):
        if text[at] not in b" \n.()/-_*":
            return False
    return True


cdef int32_t _country_code_size(const uint8_t* digits) noexcept:
    if digits[0] == c"1" or digits[0] == c"7":
        return 1
    cdef char first_two = (digits[0] - c"0") * 10 + digits[1] - c"0"
    return 2 if first_two in TWO_DIGIT_CODES else 3
