# What the tokenizer makes of one message.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from *:
    unsigned trailing_zeros "__builtin_ctzll"(uint64_t) noexcept nogil
    int leading_zeros "__builtin_clzll"(uint64_t) noexcept nogil
    const uint64_t LOW_BITS "0x0101010101010101ULL"  # of each of eight bytes

cdef enum Kind:
    WORD = 0
    CHINESE = 1  # a word as jieba cuts it
    GLYPH = 2  # one character of a script without spaces, such as Thai
    NUMBER = 3
    PHONE = 4
    REFERENCE = 5  # letters and digits mixed
    LINK = 6
    EMAIL = 7
    SYMBOL = 8  # a currency sign or an emoji; other punctuation makes no token

cdef enum Finding:
    DISGUISED = 1
    SHORTENER = 2
    IP_ADDRESS = 4
    PUNYCODE = 8
    BRAND_IN_LINK = 16
    FREE_HOSTING = 32
    MESSENGER = 64
    UNKNOWN_DOMAIN = 128
    KNOWN_DOMAIN = 256
    HAS_PHONE = 512
    HAS_EMAIL = 1024
    LURE = 2048  # the HMM set aside much of the message, and what is left is like spam
    NEAR_SPAM = 4096
    BRAND_LIKE_LINK = 8192
    # Words that a phone might show as a link, as in "ready.Click". They get no Link.
    POSSIBLE_LINK = 16384

# Bits of Tokens.classes.
cdef enum:
    ALPHANUMERIC = 1
    DIGIT = 2
    CAPITAL = 4
    STARTS_TOKEN = 8
    LETTER = 16

# Control bytes that stand for, or before, a character in Tokens.plain.
cdef enum:
    EMOJI_MARK = 1
    HAN_MARK = 2
    GLYPH_MARK = 3

cdef struct Token:
    uint64_t hash  # of the folded text; for numbers, references and links, of the shape alone
    uint64_t head  # the first and the last eight folded bytes
    uint64_t tail
    int32_t start  # the folded text is folded[start:start + size]
    int32_t size
    int32_t end  # it was read from plain[start:end]
    uint8_t kind
    uint8_t shape

cdef struct Link:
    int32_t token
    int32_t host  # offsets into Tokens.folded: host <= domain <= suffix <= host_end
    int32_t domain
    int32_t suffix
    int32_t host_end
    uint32_t findings

cdef struct Tokens:
    Token* items
    int32_t count
    Link* links
    int32_t link_count
    uint32_t findings
    int32_t size  # of plain, folded and classes, each followed by zeros
    uint8_t* plain  # characters simplified, ASCII case kept
    uint8_t* folded  # lower case, and each token's disguise undone in place
    uint8_t* classes
    uint8_t* start_bits  # one bit for each byte of classes
    uint8_t* letter_bits
    bint simplified  # if not, plain is the text itself and origins is unset
    int32_t* origins
    void* scratch
    Py_ssize_t capacity


cdef inline int32_t origin(const Tokens* tokens, int32_t offset) noexcept nogil:
    """Turn an offset in plain or folded into one in the message as it was written."""
    return tokens.origins[offset] if tokens.simplified else offset


cdef inline uint64_t load(const uint8_t* data) noexcept nogil:
    cdef uint64_t value
    memcpy(&value, data, 8)
    return value


cdef inline uint64_t first_bytes(uint64_t value, Py_ssize_t count) noexcept nogil:
    """Keep the first 1 to 8 bytes of a little-endian load."""
    return value & (~(<uint64_t>0) >> (64 - 8 * count))


cdef inline uint64_t bytes_equal(uint64_t eight, uint8_t byte) noexcept nogil:
    """Set the top bit of each of eight bytes that has this value."""
    cdef uint64_t different = eight ^ byte * LOW_BITS, low = 0x7F * LOW_BITS
    return ~((different & low) + low | different | low)


cdef inline uint64_t mix(uint64_t left, uint64_t right) noexcept nogil:
    cdef uint64_t product = (left ^ right * 0xD6E8FEB86659FD93ULL) * 0x9E3779B97F4A7C15ULL
    return product ^ (product >> 32)


cdef inline uint64_t head_of(const uint8_t* data, Py_ssize_t size) noexcept nogil:
    return first_bytes(load(data), size if size < 8 else 8)


cdef inline uint64_t tail_of(const uint8_t* data, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t short = size if size < 8 else 8
    return load(data + size - short) << (64 - 8 * short)


cdef inline uint64_t hash_bytes(const uint8_t* data, Py_ssize_t size) noexcept nogil:
    """Hash one byte or more, without a branch up to 16. Reads up to seven bytes past the end."""
    cdef uint64_t state = mix(head_of(data, size), tail_of(data, size) + size)
    cdef Py_ssize_t at = 8
    while at < size - 8:
        state = mix(load(data + at), state)
        at += 8
    return state


cdef inline int32_t run_end(const Tokens* tokens, int32_t at, uint64_t bit) noexcept nogil:
    """Find where the bytes of one class stop, eight at a time."""
    cdef uint64_t outside = ~load(tokens.classes + at) & (bit * LOW_BITS)
    while not outside:
        at += 8
        outside = ~load(tokens.classes + at) & (bit * LOW_BITS)
    return at + <int32_t>(trailing_zeros(outside) >> 3)


cdef inline bint is_letter(const Tokens* tokens, int32_t at) noexcept nogil:
    return tokens.classes[at] & LETTER != 0


cdef inline void set_text(
    Token* token, const uint8_t* text, const uint8_t* classes, Py_ssize_t size
) noexcept nogil:
    # Read first: for all the compiler knows, a store to the token may change the text.
    cdef uint64_t hash = hash_bytes(text, size)
    cdef uint64_t head = head_of(text, size), tail = tail_of(text, size)
    token.shape = (classes[0] & CAPITAL) >> 2 | (classes[size - 1] & CAPITAL) >> 1
    token.hash, token.head, token.tail, token.size = hash, head, tail, size


cdef inline Token* add_text(
    Tokens* tokens, Kind kind, int32_t start, int32_t size, int32_t end
) noexcept nogil:
    """Append a token that counts by its folded text."""
    cdef Token* token = tokens.items + tokens.count
    tokens.count += 1
    set_text(token, tokens.folded + start, tokens.classes + start, size)
    token.start, token.end, token.kind = start, end, kind
    return token


cdef inline Token* add_shape(
    Tokens* tokens, Kind kind, int shape, int32_t start, int32_t end
) noexcept nogil:
    """Append a token that counts by its shape, never by its value."""
    cdef Token* token = tokens.items + tokens.count
    tokens.count += 1
    token.hash = mix(kind, shape + 1)
    token.head = token.tail = kind
    token.start = start
    token.size = end - start
    token.end = end
    token.kind = kind
    token.shape = shape
    return token
