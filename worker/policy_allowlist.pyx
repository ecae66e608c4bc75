"""Tell whether all of a message's links go to allowed domains."""

from libc.stdint cimport uint32_t
from libc.string cimport memchr, memcmp

from smsift.kernels cimport names
from smsift.kernels cimport tokens as t
from smsift.kernels.tokens cimport Link, origin
from smsift.worker.policy_table cimport LONGEST_HOST, padded


cdef class Allowlist:
    """One tenant's domains. A hash rules a host out; only the name itself lets one in."""

    def __cinit__(self):
        self._rules = {}
        self.hashes = RuleTable()

    def add_domain(self, str domain, int32_t rule):
        self._rules.setdefault(domain, rule)
        self.hashes.add_domain(domain.encode(), 0, rule)

    cdef int32_t match(
        self, const Tokens* tokens, const uint8_t* text, const uint64_t* keys, int key_count
    ) except -1:
        """Return a rule only if all that could be a link is one, with a host allowed as written.

        `keys` has those of the text's folded hosts.
        """
        cdef const Link* link
        cdef int32_t index, size, start, end, rule = 0
        cdef bint listed = False
        for index in range(key_count):
            listed |= self.hashes.may_have(keys[index])
        if tokens.findings & (t.POSSIBLE_LINK | t.HAS_EMAIL) or not (listed or tokens.simplified):
            return 0
        for index in range(tokens.link_count):
            link = tokens.links + index
            size = link.host_end - link.host
            start, end = origin(tokens, link.host), origin(tokens, link.host_end)
            if not listed and end - start == size:
                if not memcmp(text + start, tokens.plain + link.host, size):
                    return 0
            if size > LONGEST_HOST or _host_may_go_on(tokens, link.host_end):
                return 0
            rule = self._match_written(text[start:end].decode("utf-8", "replace").lower())
            if not rule:
                return 0
        return 0 if _has_stray_scheme(tokens) else rule

    cdef int32_t _match_written(self, str host) except -1:
        while host and host not in self._rules:
            host = host.partition(".")[2]
        return self._rules.get(host, 0)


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
    whole = padded(name)
    return names.roles(whole, len(name))
