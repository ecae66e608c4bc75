"""Find the rules, the threshold and the mode that apply to each record of a batch."""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memchr

from smsift.kernels cimport names
from smsift.kernels cimport tokens as t
from smsift.kernels.texts cimport Texts
from smsift.kernels.tokenizer cimport Tokenizer
from smsift.kernels.tokens cimport Link, Tokens, origin
from smsift.worker.policy_blocklist cimport Blocklist

from collections import namedtuple

import numpy as np

cdef enum:
    LONGEST_HOST = 253
    LONGEST_SENDER = 256

MAX_SENDER_LENGTH = LONGEST_SENDER

Matches = namedtuple("Matches", "blocks allows thresholds shadowed")


cdef class Scope:
    """What a policy says of one tenant. Number 0 is for records that have none."""

    cdef readonly int32_t number
    cdef readonly dict allowed_senders, allowed_domains
    cdef double threshold
    cdef bint shadow

    def __init__(self, int32_t number, threshold, bint shadow):
        self.number, self.threshold, self.shadow = number, threshold or 0, shadow
        # Compared byte for byte: a sender could craft a name with the hash of an allowed one.
        self.allowed_senders, self.allowed_domains = {}, {}


def match_batch(
    batch,
    double model_threshold,
    dict scopes not None,
    Scope stranger not None,
    Blocklist blocklist not None,
    blocked_senders,
):
    """Give each record its block rule, threshold and mode, and each text its allow rule."""
    cdef Texts texts = Texts(batch.texts)
    cdef const long long[::1] ends = batch.ends
    cdef list senders = batch.senders, tenants = batch.tenants
    cdef Py_ssize_t count = ends.shape[0], record, text, start = 0
    if any(column is not None and len(column) != count for column in (senders, tenants)):
        raise ValueError("a batch needs senders and tenants for all of its records, or for none")
    found = Matches(
        np.zeros(count, np.int32), np.zeros(texts.count, np.int32),
        np.empty(count), np.empty(count, np.uint8),
    )
    cdef int32_t[::1] blocks = found.blocks, allows = found.allows
    cdef double[::1] thresholds = found.thresholds
    cdef uint8_t[::1] shadowed = found.shadowed
    cdef Tokenizer tokenizer = Tokenizer()
    cdef const Tokens* tokens = &tokenizer.tokens
    cdef const uint8_t* data
    cdef Scope scope = scopes[None]
    cdef bint blocks_text = not blocklist.is_empty()
    cdef int32_t block, allow
    for record in range(count):
        if not start <= ends[record] <= texts.count:
            raise ValueError("a batch's ends must rise, and stay within its texts")
        if tenants is not None:
            scope = scopes.get(tenants[record], stranger)
        thresholds[record] = scope.threshold or model_threshold
        shadowed[record] = scope.shadow
        block = allow = 0
        if senders is not None:
            if blocked_senders is not None:
                block = _blocked_sender(senders[record], blocked_senders, scope.number)
            if scope.allowed_senders:
                allow = _allowed_sender(senders[record], scope.allowed_senders)
        for text in range(start, ends[record]):
            allows[text] = allow
            if block or not (blocks_text or scope.allowed_domains):
                continue
            data = texts.spans[text].data
            tokenizer.read(data, texts.spans[text].size)
            block = blocklist.match(tokens, data, scope.number)
            if tokens.link_count and not allow and scope.allowed_domains:
                allows[text] = _allowed_links(tokens, data, scope.allowed_domains)
        blocks[record] = block
        start = ends[record]
    return found


cdef int32_t _blocked_sender(list senders, rules_of, int32_t tenant) except -1:
    cdef dict rules
    for sender in senders:
        if sender is not None and len(<str>sender) <= LONGEST_SENDER:
            rules = rules_of(sender)
            if rules and (rule := rules.get(0) or rules.get(tenant)):
                return rule
    return 0


cdef int32_t _allowed_sender(list senders, dict allowed) except -1:
    """Return a rule only if every one of a record's senders is allowed."""
    cdef int32_t rule = 0
    for sender in senders:
        rule = allowed.get(sender, 0)
        if not rule:
            break
    return rule


cdef int32_t _allowed_links(const Tokens* tokens, const uint8_t* text, dict allowed) except -1:
    """Return a rule only if all that could be a link is one, with a host allowed as written."""
    cdef const Link* link
    cdef int32_t index, rule = 0
    if tokens.findings & (t.POSSIBLE_LINK | t.HAS_EMAIL):
        return 0
    for index in range(tokens.link_count):
        link = tokens.links + index
        if link.host_end - link.host > LONGEST_HOST or _host_may_go_on(tokens, link.host_end):
            return 0
        host = text[origin(tokens, link.host):origin(tokens, link.host_end)]
        rule = _allowed_host(host.decode("utf-8", "replace").lower(), allowed)
        if not rule:
            return 0
    return 0 if _has_stray_scheme(tokens) else rule


cdef int32_t _allowed_host(str host, dict allowed) except -1:
    cdef Py_ssize_t dot
    while (rule := allowed.get(host)) is None:
        dot = host.find(".")
        if dot < 0:
            return 0
        host = host[dot + 1:]
    return rule


cdef bint _host_may_go_on(const Tokens* tokens, int32_t at) noexcept:
    """A browser reads on where the tokenizer stops, as in bank.example中.test or %2etest."""
    cdef const uint8_t* text = tokens.plain
    cdef int32_t stop = min(tokens.size, at + 4 * LONGEST_HOST)
    while at < stop and text[at] not in b" \n/?#":
        if text[at] in b"@%" or text[at] == c"." and tokens.classes[at + 1] & t.STARTS_TOKEN:
            return True
        at += 1
    return False


cdef bint _has_stray_scheme(const Tokens* tokens) noexcept:
    """Find a :// that does not lead straight to a link's host, as in https://中bank.example."""
    cdef const uint8_t* text = tokens.plain
    cdef const uint8_t* colon = <const uint8_t*>memchr(text, c":", tokens.size)
    cdef int32_t link = 0, host
    while colon != NULL:
        host = colon - text + 3
        if host <= tokens.size and colon[1] == c"/" and colon[2] == c"/":
            while link < tokens.link_count and tokens.links[link].host < host:
                link += 1
            if link == tokens.link_count or tokens.links[link].host != host:
                return True
        colon = <const uint8_t*>memchr(colon + 1, c":", tokens.size - (colon + 1 - text))
    return False


def is_public_suffix(str domain):
    """Tell whether a domain is one under which registrars sell names, such as co.uk."""
    cdef uint32_t roles = _roles(domain)
    return bool(roles & names.SUFFIX and not roles & names.HOSTING)


def is_open_to_anyone(str domain):
    """Tell whether anyone can make a link there: a host of free pages, or a shortener."""
    cdef uint32_t shared = names.SUFFIX | names.SUFFIX_PARENT | names.HOSTING
    return bool(_roles(domain) & (shared | names.SHORTENER_DOMAIN | names.MESSENGER_DOMAIN))


cdef uint32_t _roles(str domain):
    name = domain.encode()
    padded = name + bytes(8)
    return names.roles(padded, len(name))
