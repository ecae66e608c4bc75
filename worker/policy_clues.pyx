"""The hashes by which a text can be blocked: its words, its hosts and its numbers."""

cimport cython
from libc.stdlib cimport free, realloc
from libc.string cimport memchr

from smsift.kernels cimport tokens as t
from smsift.kernels.splitter cimport gathered
from smsift.kernels.tokens cimport Link, Token, hash_bytes, load, mix, origin, run_end
from smsift.worker.policy_table cimport LONGEST_HOST, domain_keys, padded

cdef enum:
    HAN_BYTES = 3
    WIDEST_GAP = 3  # bytes between two groups of one number
    WINDOW = 32  # bytes whose runs are found at once, so that none waits for the one before

cdef struct Cursor:
    uint64_t* key
    Digits* group
    int32_t digits

# What may stand in a host that is no link, in lower case; 0 for any other byte.
cdef bytes HOST_BYTES = bytes(
    [byte if byte in b"abcdefghijklmnopqrstuvwxyz0123456789._-" else 0
     for byte in bytes(range(256)).lower()]
)

# Country codes have three digits, but for 1, 7 and these.
cdef bytes TWO_DIGIT_CODES = (
    bytes([20, 27, 30, 31, 32, 33, 34, 36, 39, 40, 41, 81, 82, 84, 86, 98])
    + bytes([*range(43, 50), *range(51, 59), *range(60, 67), *range(90, 96)])
)


@cython.final
cdef class Clues:
    """The keys of many texts, one after another."""

    def __cinit__(self, Py_ssize_t expected_units=0):
        _reserve(&self.units, expected_units)

    def __dealloc__(self):
        free(self.units.items)
        free(self.names.items)
        free(self._groups)

    cdef int32_t add_units(self, const Tokens* tokens) except -1:
        """Return how many digits the text has, or more."""
        _reserve(&self.units, tokens.size)
        if tokens.size >= self._group_capacity:
            self._groups = <Digits*>_resized(self._groups, (tokens.size + 1) * sizeof(Digits))
            self._group_capacity = tokens.size + 1
        cdef Cursor out = Cursor(self.units.items + self.units.count, self._groups, 0)
        cdef const Token* token = tokens.items
        cdef const Token* last = token + tokens.count
        cdef int32_t at
        while token < last:
            if token.kind == t.WORD or token.kind == t.GLYPH:
                out.key[0] = token.hash
                out.key += 1
            elif token.kind == t.CHINESE:
                # Chinese words depend on their context, so characters serve.
                for at in range(token.size // HAN_BYTES):
                    out.key[0] = hash_bytes(tokens.folded + token.start + HAN_BYTES * at, HAN_BYTES)
                    out.key += 1
            elif token.kind != t.SYMBOL:
                _add_runs(&out, tokens, token.start, token.start + token.size)
            token += 1
        self.units.count, self._group_count = out.key - self.units.items, out.group - self._groups
        return out.digits

    cdef int add_hosts(self, const Tokens* tokens, const uint8_t* text) except -1:
        cdef const Link* link
        cdef int32_t index
        for index in range(tokens.link_count):
            link = tokens.links + index
            self._add_host(tokens.folded + link.host, link.host_end - link.host)
            if link.findings & t.PUNYCODE:
                written = text[origin(tokens, link.host):origin(tokens, link.host_end)]
                written = written.decode("utf-8", "replace").lower().encode()
                whole = padded(written)
                self._add_host(whole, len(written))
        if tokens.findings & (t.POSSIBLE_LINK | t.HAS_EMAIL):
            self._add_dotted_words(tokens.plain, tokens.plain + tokens.size)
        return 0

    cdef int add_numbers(self, const Tokens* tokens, int32_t fewest_digits) except -1:
        """Add each phone number that the last units could spell."""
        cdef const Digits* groups = self._groups
        cdef int32_t first, last = -1, start, skipped, count = self._group_count
        for first in range(count):
            last, start = max(last, first), groups[first].start
            while last + 1 < count and groups[last + 1].start - groups[last].end <= WIDEST_GAP:
                last += 1
            # Most numbers are too short to look up.
            if groups[last].end - start < fewest_digits:
                continue
            self._add_number(tokens, first, 0, fewest_digits)
            if start and tokens.plain[start - 1] == c"+":
                skipped = country_code_size(tokens.plain + start)
                self._add_number(tokens, first, skipped, fewest_digits)
        return 0

    cdef int _add_host(self, const uint8_t* host, int32_t size) except -1:
        _reserve(&self.names, LONGEST_HOST)
        self.names.count += domain_keys(host, size, self.names.items + self.names.count)
        return 0

    cdef int _add_dotted_words(self, const uint8_t* start, const uint8_t* stop) except -1:
        """Add all that could be a host: each stretch of its bytes around a dot."""
        cdef const uint8_t* lower = HOST_BYTES
        cdef const uint8_t* dot = <const uint8_t*>memchr(start, c".", stop - start)
        cdef const uint8_t* first
        cdef const uint8_t* last
        cdef uint8_t[2 * LONGEST_HOST] host
        cdef Py_ssize_t at
        while dot != NULL:
            first = last = dot
            while first > start and lower[(first - 1)[0]]:
                first -= 1
            while last < stop and lower[last[0]]:
                last += 1
            dot = <const uint8_t*>memchr(last, c".", stop - last)
            while first < last and first[0] in b"._-":
                first += 1
            while first < last and (last - 1)[0] in b"._-":
                last -= 1
            # One byte too many, so that what is cut off cannot leave a false host.
            first += max(0, last - first - (LONGEST_HOST + 1))
            for at in range(last - first):
                host[at] = lower[first[at]]
            self._add_host(host, last - first)
        return 0

    cdef int _add_number(
        self, const Tokens* tokens, int32_t first, int32_t skipped, int32_t fewest_digits
    ) except -1:
        """Join groups of digits from `first` on, and add the number after each."""
        cdef const Digits* group
        cdef uint64_t number = 0
        cdef int32_t digits = 0, last, at
        _reserve(&self.names, LONGEST_NUMBER + 2)
        for last in range(first, min(self._group_count, first + LONGEST_NUMBER + 2)):
            group = self._groups + last
            if last > first and not _separates_groups(tokens.plain, (group - 1).end, group.start):
                return 0
            for at in range(group.start + (skipped if last == first else 0), group.end):
                number = number * 10 + tokens.plain[at] - c"0"
                digits += number > 0
                if not tokens.classes[at] & t.DIGIT or digits > LONGEST_NUMBER:
                    return 0
            # A short code stands in one piece: 12.345 is an amount, and 012345 a login code.
            if digits > LONGEST_SHORT_CODE or last == first and digits == group.end - group.start:
                self.names.items[self.names.count] = mix(number, 0)
                self.names.count += digits >= fewest_digits
        return 0


cdef inline void _add_runs(Cursor* out, const Tokens* tokens, int32_t at, int32_t stop) noexcept:
    """Add each run of letters and digits in a number, a link or the like."""
    cdef uint64_t inside, edges
    cdef int32_t part, start, end
    cdef bint is_digit
    while at < stop:
        inside = 0
        for part in range(0, WINDOW, 8):
            inside |= <uint64_t>gathered(load(tokens.classes + at + part), t.ALPHANUMERIC) << part
        inside &= (<uint64_t>1 << min(stop - at, WINDOW)) - 1
        edges, end = inside ^ inside << 1, at
        while edges:
            start = at + t.trailing_zeros(edges)
            edges &= edges - 1
            end = at + t.trailing_zeros(edges)
            edges &= edges - 1
            if end == at + WINDOW:
                end = min(run_end(tokens, end, t.ALPHANUMERIC), stop)
            out.key[0] = hash_bytes(tokens.folded + start, end - start)
            out.key += 1
            # The group is kept or not without a branch, which could not be predicted.
            is_digit = tokens.classes[start] & t.DIGIT != 0
            out.group[0] = Digits(start, end)
            out.group += is_digit
            out.digits += is_digit * (end - start)
        at = max(end, at + WINDOW)


cdef inline int _reserve(Keys* keys, Py_ssize_t more) except -1:
    """Make room for one more than asked, as a key may be written and then not kept."""
    cdef Py_ssize_t capacity = 2 * (keys.count + more + 1)
    if keys.count + more >= keys.capacity:
        keys.items = <uint64_t*>_resized(keys.items, capacity * sizeof(uint64_t))
        keys.capacity = capacity
    return 0


cdef void* _resized(void* block, Py_ssize_t size) except NULL:
    block = realloc(block, size)
    if block == NULL:
        raise MemoryError
    return block


cdef inline bint _separates_groups(const uint8_t* text, int32_t start, int32_t end) noexcept:
    cdef int32_t at
    if end - start > WIDEST_GAP:
        return False
    for at in range(start, end):
        if text[at] not in b" \n.()/-_*":
            return False
    return True


cdef int32_t country_code_size(const uint8_t* digits) noexcept:
    if digits[0] == c"1" or digits[0] == c"7":
        return 1
    cdef char first_two = (digits[0] - c"0") * 10 + digits[1] - c"0"
    return 2 if first_two in TWO_DIGIT_CODES else 3
