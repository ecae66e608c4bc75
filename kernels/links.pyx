"""Find links and addresses, and judge a host by its structure alone."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp

from smsift.kernels cimport names
from smsift.kernels cimport tokens as t
from smsift.kernels.disguises cimport leet_letter
from smsift.kernels.names cimport roles
from smsift.kernels.tokens cimport Link, add_shape, run_end

cdef enum:
    LONGEST_SUFFIX_LABELS = 6
    LONGEST_BRAND = 20


cdef int32_t read_link(Tokens* tokens, int32_t start, int32_t* searched) noexcept nogil:
    """Add the link or address at `start` and return its end, or return 0.

    `searched` is where a failed search stopped, so that no stretch is searched twice.
    """
    cdef const uint8_t* text = tokens.folded
    cdef int32_t scheme = scheme_size(tokens, start)
    if not scheme and start < searched[0]:
        return 0
    cdef int32_t host = start + scheme
    if scheme:
        host = _after_credentials(tokens, host)
    cdef int32_t end = _host_end(tokens, host)
    cdef bint address = not scheme and text[end] == c"@"
    searched[0] = end
    if address:
        host = end + 1
        end = _host_end(tokens, host)
    cdef int32_t path = end
    if text[end] == c":" and tokens.classes[end + 1] & t.DIGIT:
        path = run_end(tokens, end + 1, t.DIGIT)
    cdef bint has_path = text[path] == c"/" or (
        (text[path] == c"?" or text[path] == c"#") and tokens.classes[path + 1] & t.ALPHANUMERIC
    )
    cdef bint numeric = _is_ip_address(tokens, host, end, scheme or has_path)
    if not scheme and not numeric:
        path = _bare_host_end(tokens, host, end, has_path or address) if not has_path else (
            path if _bare_host_end(tokens, host, end, True) == end else 0
        )
        end = min(end, path)
    if end <= host:
        return 0
    if address and not has_path:
        add_shape(tokens, t.EMAIL, 0, start, end)
        tokens.findings |= t.HAS_EMAIL
        return end
    if has_path:
        path = _path_end(tokens, path)
    cdef Link* link = tokens.links + tokens.link_count
    tokens.link_count += 1
    link.token, link.host, link.host_end = tokens.count, host, end
    if numeric:
        link.domain, link.suffix, link.findings = host, end, t.IP_ADDRESS
    else:
        _judge_host(tokens, link)
    tokens.findings |= link.findings
    add_shape(tokens, t.LINK, 0, start, path)
    return path


cdef inline bint _continues_link(uint8_t byte) noexcept nogil:
    return byte > 32 and byte not in b'<>"|,;'


cdef int32_t _after_credentials(const Tokens* tokens, int32_t host) noexcept nogil:
    """Skip "bank.example@", which a browser reads as a user name."""
    cdef int32_t at = host
    while _continues_link(tokens.folded[at]) and tokens.folded[at] not in b"/?#\\":
        if tokens.folded[at] == c"@":
            host = at + 1
        at = run_end(tokens, at + 1, t.ALPHANUMERIC)
    return host


cdef int32_t _host_end(const Tokens* tokens, int32_t at) noexcept nogil:
    cdef int32_t end = at
    while tokens.classes[at] & t.ALPHANUMERIC:
        at = end = run_end(tokens, at, t.ALPHANUMERIC)
        while tokens.folded[at] == c"-" or tokens.folded[at] == c"_":
            at += 1
        at += tokens.folded[at] == c"."
    return end


cdef inline int32_t _label_start(const Tokens* tokens, int32_t host, int32_t end) noexcept nogil:
    cdef uint64_t dots
    while end > host:
        # This may read before `folded`, where `plain` lies.
        dots = t.bytes_equal(t.load(tokens.folded + end - 8), c".")
        if dots:
            return max(host, end - (t.leading_zeros(dots) >> 3))
        end -= 8
    return host


cdef int32_t _bare_host_end(Tokens* tokens, int32_t host, int32_t end, bint sure) noexcept nogil:
    """Find the last top-level domain of a name that has no scheme, or return 0."""
    cdef const uint8_t* text = tokens.folded
    cdef int32_t label = _label_start(tokens, host, end), whole = end
    cdef bint sentence
    sure = sure or memcmp(text + host, b"www.", 4) == 0
    while label > host:
        if roles(text + label, end - label) & names.SUFFIX:
            # A missing space after a full stop: "ready.Click", "ACCT.NO".
            sentence = tokens.classes[label] & t.CAPITAL and not sure and (
                roles(text + label, end - label) & names.COMMON_WORD
                and memcmp(text + label, b"com", 3) != 0
                and _label_start(tokens, host, label - 1) == host
            )
            if sentence or end != whole:
                tokens.findings |= t.POSSIBLE_LINK
            if not sentence:
                return end
        end = label - 1
        label = _label_start(tokens, host, end)
    return 0


cdef bint _is_ip_address(const Tokens* tokens, int32_t at, int32_t end, bint sure) noexcept nogil:
    cdef int32_t parts = 0, long_parts = 0, stop, value, index
    while at < end:
        stop = run_end(tokens, at, t.DIGIT)
        if not 0 < stop - at <= 3 or (stop < end and tokens.folded[stop] != c"."):
            return False
        value = 0
        for index in range(at, stop):
            value = value * 10 + tokens.folded[index] - c"0"
        if value > 255:
            return False
        long_parts += stop - at == 3 and parts > 0
        parts += 1
        at = stop + 1
    # Without a scheme or a path, 1.250.000.000 is an amount.
    return parts == 4 and (sure or long_parts < 3)


cdef int32_t _path_end(Tokens* tokens, int32_t start) noexcept nogil:
    cdef int32_t end = start, scheme = 0
    while _continues_link(tokens.folded[end]) and not scheme:
        end = run_end(tokens, end + 1, t.ALPHANUMERIC)
        if tokens.folded[end] == c":":
            # The next link may follow with no space.
            scheme = 4 + (tokens.folded[end - 1] == c"s")
            scheme *= end - scheme > start and scheme_size(tokens, end - scheme) != 0
    end -= scheme
    while end > start + 1 and tokens.folded[end - 1] in b".!?):'":
        end -= 1
    return end


cdef void _judge_host(const Tokens* tokens, Link* link) noexcept nogil:
    cdef const uint8_t* text = tokens.folded
    cdef int32_t end = link.host_end, at
    cdef uint32_t findings = t.FREE_HOSTING if _find_domain(tokens, link) else 0
    cdef uint32_t known = roles(text + link.domain, end - link.domain)
    if link.host != link.domain:
        known |= roles(text + link.host, end - link.host)
    if memchr(text + link.host, c"-", end + 1 - link.host):
        for at in range(link.host, end):
            findings |= t.PUNYCODE * (memcmp(text + at, b"xn--", 4) == 0)
    if tokens.simplified and _was_not_ascii(tokens, link.host, end):
        findings |= t.PUNYCODE
        known = 0
    if known & names.MESSENGER_DOMAIN:
        findings = t.MESSENGER
    elif known & names.SHORTENER_DOMAIN:
        findings = t.SHORTENER
    elif not findings and (known & names.BRAND_DOMAIN or _is_official(text + link.suffix)):
        findings = t.KNOWN_DOMAIN
    else:
        findings |= t.UNKNOWN_DOMAIN | _borrowed_brand(tokens, link)
    link.findings = findings


cdef bint _was_not_ascii(const Tokens* tokens, int32_t start, int32_t end) noexcept nogil:
    cdef int32_t at
    for at in range(start, end):
        if tokens.origins[at + 1] - tokens.origins[at] != 1 or tokens.plain[at] >= 0x80:
            return True
    return False


cdef bint _find_domain(const Tokens* tokens, Link* link) noexcept nogil:
    """Apply the public suffix list. Return whether anyone can take a name under the suffix."""
    cdef int32_t end = link.host_end
    cdef int32_t label = _label_start(tokens, link.host, end)
    cdef uint32_t known, parent = 0, matched = 0
    link.suffix = label
    for _ in range(LONGEST_SUFFIX_LABELS):
        known = roles(tokens.folded + label, end - label)
        if known & names.SUFFIX_EXCEPTION:
            break
        if known & names.SUFFIX or parent & names.SUFFIX_PARENT:
            link.suffix, matched = label, known | parent
        if label == link.host:
            break
        label, parent = _label_start(tokens, link.host, label - 1), known
    link.domain = _label_start(tokens, link.host, max(link.host, link.suffix - 1))
    return matched & names.HOSTING != 0


cdef inline bint _is_official(const uint8_t* suffix) noexcept nogil:
    return (
        memcmp(suffix, b"gov", 3) == 0 or memcmp(suffix, b"edu", 3) == 0
        or memcmp(suffix, b"gob.", 4) == 0 or memcmp(suffix, b"gouv.", 5) == 0
        or memcmp(suffix, b"go.", 3) == 0 or memcmp(suffix, b"nhs.", 4) == 0
    ) and memcmp(suffix, b"educ", 4) != 0


cdef uint32_t _borrowed_brand(const Tokens* tokens, const Link* link) noexcept nogil:
    """Look for a brand's name among the pieces of a host that the brand is not known to own."""
    cdef uint8_t[LONGEST_BRAND + 8] piece
    cdef int32_t at = link.host, end, size, index
    cdef uint32_t findings = 0
    cdef bint leet
    while at < link.suffix:
        end = run_end(tokens, at, t.ALPHANUMERIC)
        size = min(end - at, LONGEST_BRAND)
        leet = False
        for index in range(size):
            piece[index] = tokens.folded[at + index]
            if tokens.classes[at + index] & t.DIGIT:
                piece[index] = leet_letter(piece[index], c"l")
                leet = True
        if roles(piece, size) & names.BRAND:
            # brand.de may well be the brand's own; brand-help.de or br4nd.de is not.
            if leet or at != link.domain or end + 1 != link.suffix:
                return t.BRAND_IN_LINK
            findings = t.BRAND_LIKE_LINK
        elif size > 4 and roles(piece, 4) & names.BRAND_START:
            for index in range(4, size):
                if roles(piece, index) & names.BRAND:
                    findings = t.BRAND_LIKE_LINK
        at = end + 1
    return findings
