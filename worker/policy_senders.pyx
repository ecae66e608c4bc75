"""Find the rule that blocks a sender, and remember recent senders."""

cimport cython

cdef enum:
    LONGEST_SENDER = 256
    RECENT_SENDERS = 16_384

MAX_SENDER_LENGTH = LONGEST_SENDER


@cython.final
cdef class BlockedSenders:
    """`keys_of` spells a record's sender in each way that a blocked one may match."""

    def __cinit__(self, keys_of):
        self.rules, self._recent, self._keys_of = {}, {}, keys_of

    def add(self, str key, int32_t tenant, int32_t rule):
        self.rules.setdefault(key, {}).setdefault(tenant, rule)

    cdef int32_t match(self, sender, int32_t tenant) except -1:
        """Return the rule that blocks a sender, or any of a list of them, or 0."""
        cdef int32_t rule = 0
        if type(sender) is list:
            for each in <list>sender:
                rule = rule or self.match(each, tenant)
            return rule
        if sender is None or len(<str?>sender) > LONGEST_SENDER:
            return 0
        cdef dict rules = self._rules_of(sender)
        if not rules:
            self._clean[hash(sender) & CLEAN_SENDERS - 1] = hash(sender)
        return rules.get(0) or rules.get(tenant, 0)

    cdef dict _rules_of(self, str sender):
        cdef dict rules = self._recent.get(sender)
        if rules is None:
            if len(self._recent) >= RECENT_SENDERS:
                self._recent.clear()
            rules = self._recent[sender] = {}
            for key in self._keys_of(sender):
                rules.update(self.rules.get(key, ()))
        return rules
