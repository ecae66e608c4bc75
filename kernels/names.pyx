"""One lookup for the names that the tokenizer knows: suffixes, brands, shorteners and words."""

from libc.stdint cimport uint64_t
from libc.string cimport memchr

from smsift.kernels.tokens cimport hash_bytes

from smsift.kernels.bundled import read_table

cdef enum:
    SLOT_BITS = 16
    ROLE_MASK = 0x3FF

# A slot holds 22 bits of the name's hash above its roles.
cdef uint32_t slots[1 << SLOT_BITS]


cdef inline uint32_t* _slot(uint64_t hash) noexcept nogil:
    cdef uint64_t index = hash >> (64 - SLOT_BITS)
    while slots[index] and (slots[index] ^ <uint32_t>hash) > ROLE_MASK:
        index = (index + 1) & ((1 << SLOT_BITS) - 1)
    return slots + index


cdef uint32_t roles(const uint8_t* name, int32_t size) noexcept nogil:
    """Look up a folded name. Reads up to seven bytes past its end."""
    return _slot(hash_bytes(name, size))[0] & ROLE_MASK if size > 0 else 0


cdef void _add_lines(bytes lines, uint32_t role):
    cdef bytes padded = lines + b"\n" * 8
    cdef const uint8_t* line = padded
    cdef const uint8_t* last = line + len(lines)
    cdef const uint8_t* end
    cdef uint32_t own
    cdef uint64_t hash
    while line < last:
        end = <const uint8_t*>memchr(line, c"\n", last - line + 1)
        own = role
        if line[0] == c"*":
            line, own = line + 2, role & HOSTING | SUFFIX_PARENT | SUFFIX
        elif line[0] == c"!":
            line, own = line + 1, SUFFIX_EXCEPTION
        if line < end and line[0] != c"#":
            hash = hash_bytes(line, end - line)
            _slot(hash)[0] |= <uint32_t>hash & ~(<uint32_t>ROLE_MASK) | own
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
