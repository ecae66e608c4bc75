"""One lookup for the names that the tokenizer knows: suffixes, brands, shorteners and words."""

from libc.stdint cimport uint64_t
from libc.string cimport memchr

from smsift.kernels.tokens cimport hash_bytes

from smsift.kernels.bundled import read_table

cdef enum:
    BUCKET_BITS = 14
    BUCKET = 4
    ROLE_MASK = 0x3FF

# A slot holds 22 bits of the name's hash above its roles. A full bucket spills into the next.
cdef uint32_t slots[BUCKET << BUCKET_BITS]


cdef inline uint32_t* _bucket(uint64_t index) noexcept nogil:
    return slots + BUCKET * (index & ((1 << BUCKET_BITS) - 1))


cdef uint32_t roles(const uint8_t* name, int32_t size) noexcept nogil:
    """Look up a folded name. Reads up to seven bytes past its end."""
    if size <= 0:
        return 0
    cdef uint64_t hash = hash_bytes(name, size), index = hash >> (64 - BUCKET_BITS)
    cdef uint32_t found, tag = <uint32_t>hash & ~(<uint32_t>ROLE_MASK)
    cdef const uint32_t* bucket
    cdef int at
    while True:
        bucket, found = _bucket(index), ROLE_MASK + 1
        # The whole bucket at once, as no processor could predict where a search stops.
        for at in range(BUCKET):
            found = min(found, bucket[at] ^ tag)
        if (found <= ROLE_MASK) | (bucket[BUCKET - 1] == 0):
            return found & ROLE_MASK
        index += 1


cdef void _add(uint64_t hash, uint32_t role) noexcept:
    cdef uint64_t index = BUCKET * (hash >> (64 - BUCKET_BITS))
    while slots[index] and (slots[index] ^ <uint32_t>hash) > ROLE_MASK:
        index = (index + 1) % (BUCKET << BUCKET_BITS)
    slots[index] |= <uint32_t>hash & ~(<uint32_t>ROLE_MASK) | role


cdef void _add_lines(bytes lines, uint32_t role):
    cdef bytes padded = lines + b"\n" * 8
    cdef const uint8_t* line = padded
    cdef const uint8_t* last = line + len(lines)
    cdef const uint8_t* end
    cdef uint32_t own
    while line < last:
        end = <const uint8_t*>memchr(line, c"\n", last - line + 1)
        own = role
        if line[0] == c"*":
            line, own = line + 2, role & HOSTING | SUFFIX_PARENT | SUFFIX
        elif line[0] == c"!":
            line, own = line + 1, SUFFIX_EXCEPTION
        if line < end and line[0] != c"#":
            _add(hash_bytes(line, end - line), own)
        line = end + 1


cdef void _add_brands(bytes table):
    rows = [row.split() for row in table.splitlines() if row and not row.startswith(b"#")]
    _add_lines(b"\n".join([row[0] for row in rows]), BRAND)
    _add_lines(b"\n".join([row[0][:4] for row in rows]), BRAND_START)
    _add_lines(b"\n".join([domain for row in rows for domain in row[1:]]), BRAND_DOMAIN)


_add_lines(read_table("suffixes.txt"), SUFFIX)
# Reserved for documentation and tests, and so absent from the public list.
_add_lines(b"example\ntest\ninvalid", SUFFIX)
_add_lines(read_table("hosting.txt"), SUFFIX | HOSTING)
_add_lines(read_table("shorteners.txt"), SHORTENER_DOMAIN)
_add_lines(read_table("messengers.txt"), MESSENGER_DOMAIN)
_add_lines(read_table("senders.txt"), BRAND_DOMAIN)
_add_lines(read_table("words.txt"), COMMON_WORD)
_add_brands(read_table("brands.tsv"))
