"""Find the rules, the threshold and the mode that apply to each record of a batch."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from smsift.kernels.texts cimport Texts
from smsift.kernels.tokenizer cimport Listener, Tokenizer
from smsift.kernels.tokens cimport Tokens
from smsift.worker.policy_allowlist cimport Allowlist
from smsift.worker.policy_blocklist cimport Blocklist, Note
from smsift.worker.policy_clues cimport Clues
from smsift.worker.policy_senders cimport BlockedSenders
from smsift.worker.policy_table cimport RuleTable

import numpy as np

cdef enum:
    # Between two texts the model's weights push the rules out of the processor's cache, so clues
    # wait until there are this many.
    WAITING_TEXTS = 256
    WAITING_CLUES = 8192


cdef class Scope:
    """What a policy says of one tenant. Number 0 is for records that have none."""

    cdef readonly int32_t number
    cdef readonly Allowlist allowed_domains
    cdef dict allowed_senders
    cdef RuleTable sender_hashes  # spares most senders a walk through a large dict
    cdef double threshold
    cdef bint shadow

    def __init__(self, int32_t number, threshold, bint shadow):
        self.number, self.threshold, self.shadow = number, threshold or 0, shadow
        self.allowed_senders, self.sender_hashes = {}, RuleTable()
        self.allowed_domains = Allowlist()

    def allow_sender(self, str sender, int32_t rule):
        self.allowed_senders.setdefault(sender, rule)
        self.sender_hashes.insert(hash(sender))


cdef class Matches(Listener):
    """Each record's block rule, threshold and mode, and each text's allow rule.

    It listens to the model's tokens, as to tokenize again would double the policy's cost.
    """

    cdef readonly object blocks, allows, thresholds, shadowed
    cdef int32_t[::1] _blocks, _allows
    cdef const int64_t[::1] _ends
    cdef list _scopes
    cdef Blocklist _blocklist
    cdef Clues _clues
    cdef Note[WAITING_TEXTS] _notes
    cdef Py_ssize_t[WAITING_TEXTS] _noted_records
    cdef Py_ssize_t _record, _heard, _waiting

    def __init__(
        self,
        batch,
        double model_threshold,
        dict scopes not None,
        Scope stranger not None,
        Blocklist blocklist not None,
        BlockedSenders blocked_senders not None,
    ):
        self._ends, self._blocklist = batch.ends, blocklist
        self._clues = Clues(min(32 * len(batch.texts), WAITING_CLUES))
        cdef Py_ssize_t count = self._ends.shape[0], record
        self._blocks = self.blocks = np.zeros(count, np.int32)
        self._allows = self.allows = np.zeros(len(batch.texts), np.int32)
        self.thresholds, self.shadowed = np.empty(count), np.empty(count, np.uint8)
        if batch.tenants is None:
            self._scopes = [scopes[None]] * count
        else:
            self._scopes = [scopes.get(tenant, stranger) for tenant in batch.tenants]
        if len(self._scopes) != count or not _rises_to(self._ends, self._allows.shape[0]):
            raise ValueError("a batch's ends and tenants must fit its texts")
        cdef double[::1] thresholds = self.thresholds
        cdef uint8_t[::1] shadowed = self.shadowed
        cdef Scope scope
        for record in range(count):
            scope = self._scopes[record]
            thresholds[record] = scope.threshold or model_threshold
            shadowed[record] = scope.shadow
        if batch.senders is not None:
            self._match_senders(batch.senders, blocked_senders)

    cdef int _match_senders(self, list senders, BlockedSenders blocked) except -1:
        cdef Py_ssize_t record, text
        cdef int32_t rule
        cdef Py_hash_t code
        cdef bint several, any_blocked = len(blocked.rules)
        cdef Scope scope
        if len(senders) != self._ends.shape[0]:
            raise ValueError("a batch needs senders for all of its records, or for none")
        for record in range(self._ends.shape[0]):
            scope, sender = <Scope>self._scopes[record], senders[record]
            several = type(sender) is list
            code = 0 if several else hash(sender)
            if any_blocked and (several or not blocked.is_clean(code)):
                self._blocks[record] = blocked.match(sender, scope.number)
            if (several or scope.sender_hashes.may_have(code)) and (
                rule := _allowed_sender(sender, scope)
            ):
                for text in range(self._ends[record - 1] if record else 0, self._ends[record]):
                    self._allows[text] = rule
        return 0

    cdef int hear(self, Py_ssize_t index, const Tokens* tokens, const uint8_t* text) except -1:
        if index != self._heard or index >= self._allows.shape[0]:
            raise ValueError("a batch's texts must be heard once each, in order")
        self._heard += 1
        while self._ends[self._record] <= index:
            self._record += 1
        if self._blocks[self._record]:
            return 0
        cdef Scope scope = <Scope>self._scopes[self._record]
        cdef Clues clues = self._clues
        cdef Py_ssize_t earlier = clues.names.count
        cdef bint may_allow = scope.allowed_domains.hashes.count and not self._allows[index]
        self._blocklist.collect(clues, tokens, text, may_allow)
        if may_allow and tokens.link_count:
            self._allows[index] = scope.allowed_domains.match(
                tokens, text, clues.names.items + earlier, clues.names.count - earlier
            )
        self._notes[self._waiting] = Note(clues.units.count, clues.names.count, scope.number, 0)
        self._noted_records[self._waiting] = self._record
        self._waiting += 1
        if self._waiting == WAITING_TEXTS or clues.units.count + clues.names.count > WAITING_CLUES:
            self._match_waiting()
        return 0

    cdef void _match_waiting(self) noexcept:
        cdef Py_ssize_t text, record
        self._blocklist.match_names(self._clues.names, self._notes)
        self._blocklist.match_units(self._clues.units, self._notes)
        for text in range(self._waiting):
            record = self._noted_records[text]
            self._blocks[record] = self._blocks[record] or self._notes[text].rule
        self._waiting = self._clues.units.count = self._clues.names.count = 0

    def hear_rest(self, texts):
        """Tokenize the texts that the model did not share, as the papers' never do, and finish."""
        if self._heard < len(texts):
            self._tokenize(Texts(texts[self._heard:]))
        self._match_waiting()

    cdef int _tokenize(self, Texts spans) except -1:
        cdef Tokenizer tokenizer = Tokenizer()
        cdef Py_ssize_t index
        for index in range(spans.count):
            tokenizer.read(spans.spans[index].data, spans.spans[index].size)
            self.hear(self._heard, &tokenizer.tokens, spans.spans[index].data)
        return 0


cdef bint _rises_to(const int64_t[::1] ends, Py_ssize_t last) noexcept:
    cdef Py_ssize_t record, end = 0
    for record in range(ends.shape[0]):
        if ends[record] < end:
            return False
        end = ends[record]
    return end == last


cdef int32_t _allowed_sender(sender, Scope scope) except -1:
    """Return a rule only if every one of a record's senders is allowed."""
    if type(sender) is list:
        return min([_allowed_sender(each, scope) for each in <list>sender])
    return scope.allowed_senders.get(sender, 0)
