"""Read digits by shape: a code, an amount, a date, a time or a phone number."""

from libc.stdint cimport uint8_t

from smsift.kernels cimport tokens as t
from smsift.kernels.tokens cimport add_shape, run_end

# Shapes 1 to 9 are plain digits, by length.
cdef enum:
    LONG_NUMBER = 10
    AMOUNT = 11
    THOUSANDS = 12
    DATE = 13
    TIME = 14
    RANGE = 15
    MASKED = 16
    FEWEST_PHONE_DIGITS = 10
    MOST_PHONE_DIGITS = 13


cdef int32_t read_number(Tokens* tokens, int32_t start) noexcept nogil:
    """Add the number that begins at `start`, and return its end."""
    cdef const uint8_t* text = tokens.folded
    cdef uint8_t before = text[start - 1] if start else 0
    cdef int32_t end = _phone_end(tokens, start, before)
    if end:
        add_shape(tokens, t.PHONE, before == c"+", start, end)
        tokens.findings |= t.HAS_PHONE
        return end
    cdef int32_t groups = 1, last = start, shape
    cdef uint8_t separator = 0
    end = run_end(tokens, start, t.DIGIT)
    cdef uint8_t first_separator = text[end]
    while tokens.classes[end + 1] & t.DIGIT and text[end] in b".,:/-":
        separator, last = text[end], end + 1
        end = run_end(tokens, last, t.DIGIT)
        groups += 1
    if before == c"*":
        shape = MASKED
    elif groups == 1:
        shape = min(end - start, LONG_NUMBER)
    elif separator == c":":
        shape = TIME
    elif separator == c"/" or (groups == 3 and separator == first_separator and end - last != 3):
        shape = DATE
    elif separator == c"-":
        shape = RANGE
    else:
        shape = THOUSANDS if end - last == 3 else AMOUNT
    add_shape(tokens, t.NUMBER, shape, start, end)
    return end


cdef int32_t _phone_end(const Tokens* tokens, int32_t at, uint8_t before) noexcept nogil:
    cdef const uint8_t* text = tokens.folded
    cdef int32_t digits = 0, groups = 0, triples = 0, end, gap
    cdef int32_t fewest = FEWEST_PHONE_DIGITS - 2 * (before == c"+")
    if before in b"*#$":
        return 0
    while True:
        end = run_end(tokens, at, t.DIGIT)
        digits += end - at
        groups += 1
        triples += end - at >= 3
        if digits > MOST_PHONE_DIGITS:
            return 0
        gap = end + (text[end] == c")")
        gap += text[gap] in b" -."
        gap += text[gap] == c"("
        if gap == end or not tokens.classes[gap] & t.DIGIT:
            break
        if digits >= fewest and text[end] == c" " and (before != c"+" or digits > 10):
            break
        at = gap
    # "2026-03-14 09:30" and "14.03.2026 09" are no phone numbers, nor is an amount with cents.
    if digits < fewest or text[end] in b":/," and tokens.classes[end + 1] & t.DIGIT:
        return 0
    if groups > 1 and end - at < 3 and before != c"+" and (triples or groups < 5):
        return 0
    return end
