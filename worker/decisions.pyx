"""From scores and matched rules to one verdict a record, and from verdicts to bytes."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.math cimport NAN, isnan
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from collections import namedtuple

import numpy as np

from smsift.kernels.model import reason_names

cdef enum:
    HAM_ROUTE = 0
    SPAM_ROUTE = 1
    DEAD_ROUTE = 2

# An outcome packs all that a verdict says but its score, so that equal ones are rendered once.
# The low bits hold the verdict and these flags, the high half a rule, a cause or the findings.
cdef enum:
    VERDICT_BITS = 3
    SHADOWED = 4
    UNSCORED = 8
    BY_RULE = 16

cdef enum:
    SCORE_STEPS = 10_000
    SCORE_WIDTH = 6

HAM, SPAM, DEAD = HAM_ROUTE, SPAM_ROUTE, DEAD_ROUTE
VERDICTS = ("ham", "spam", "dead")

Outcome = namedtuple("Outcome", "verdict reasons by_rule shadow scored cause")


cdef class Decisions:
    """The verdicts on one batch."""

    cdef readonly object scores, thresholds
    cdef readonly bytes routes
    cdef readonly dict tally
    cdef double[::1] _scores, _thresholds
    cdef uint64_t[::1] _outcomes
    cdef list _causes
    cdef object _rule_ids

    def __init__(self, model, batch, policy=None, bint shadow=False):
        cdef Py_ssize_t count = len(batch.ends)
        self._scores = self.scores = np.empty(count)
        self._outcomes = np.empty(count, np.uint64)
        matches = None if policy is None else policy.match(batch, model.threshold)
        scores, findings = model.assess(batch.texts, matches)
        if batch.figures:
            scores[batch.figures] = 0
        if matches is None:
            self.thresholds = np.full(count, model.threshold)
        else:
            matches.hear_rest(batch.texts)
            self.thresholds = matches.thresholds
            self._rule_ids = policy.rule_ids
        self._thresholds = self.thresholds
        self._weigh(batch.ends, scores, findings, matches)
        self._mark_unreadable(batch.causes)
        self._route(shadow, None if matches is None else matches.shadowed)

    cdef int _weigh(
        self,
        const int64_t[::1] ends,
        const double[::1] scores,
        const uint32_t[::1] findings,
        matches,
    ) except -1:
        """Apply the order of precedence: a block rule, an allow rule, then the worst score."""
        cdef bint ruled = matches is not None
        cdef const int32_t[::1] blocks, allows
        cdef Py_ssize_t record, text, start = 0, worst
        cdef int32_t allowed_by
        cdef uint64_t outcome
        if ruled:
            blocks, allows = matches.blocks, matches.allows
        for record in range(ends.shape[0]):
            if not start <= ends[record] <= scores.shape[0]:
                raise ValueError("a batch's ends must rise, and stay within its texts")
            worst = -1
            for text in range(start, ends[record]):
                if worst < 0 or _outranks(text, worst, scores, allows if ruled else None):
                    worst = text
            start = ends[record]
            allowed_by = allows[worst] if ruled and worst >= 0 else 0
            if ruled and blocks[record]:
                outcome = SPAM_ROUTE | BY_RULE | <uint64_t>blocks[record] << 32
            elif allowed_by:
                outcome = HAM_ROUTE | BY_RULE | <uint64_t>allowed_by << 32
            elif worst >= 0 and scores[worst] >= self._thresholds[record]:
                outcome = SPAM_ROUTE | <uint64_t>findings[worst] << 32
            else:
                outcome = HAM_ROUTE
            self._outcomes[record] = outcome if worst >= 0 else outcome | UNSCORED
            self._scores[record] = scores[worst] if worst >= 0 else NAN
        return 0

    cdef int _mark_unreadable(self, dict causes) except -1:
        cdef Py_ssize_t record
        self._causes = list(set(causes.values()))
        for record, cause in causes.items():
            if not 0 <= record < self._outcomes.shape[0]:
                raise ValueError("a batch's causes must be those of its records")
            self._outcomes[record] = DEAD_ROUTE | UNSCORED | self._causes.index(cause) << 32
            self._scores[record] = NAN
        return 0

    cdef int _route(self, bint all_shadowed, const uint8_t[::1] shadowed) except -1:
        cdef Py_ssize_t counts[8]
        cdef Py_ssize_t record, kind
        cdef bint by_tenant = shadowed is not None
        counts[:] = [0, 0, 0, 0, 0, 0, 0, 0]
        self.routes = PyBytes_FromStringAndSize(NULL, self._outcomes.shape[0])
        cdef char* routes = PyBytes_AS_STRING(self.routes)
        for record in range(self._outcomes.shape[0]):
            if all_shadowed or (by_tenant and shadowed[record]):
                self._outcomes[record] |= SHADOWED
            kind = self._outcomes[record] & (VERDICT_BITS | SHADOWED)
            routes[record] = HAM_ROUTE if kind & SHADOWED else kind
            counts[kind] += 1
        self.tally = {
            (VERDICTS[kind & VERDICT_BITS], bool(kind & SHADOWED)): counts[kind]
            for kind in range(8)
            if counts[kind]
        }
        return 0

    def outcome(self, Py_ssize_t record):
        """Return all that a record's verdict says, but its score."""
        if not 0 <= record < self._outcomes.shape[0]:
            raise IndexError(record)
        cdef uint64_t outcome = self._outcomes[record]
        cdef int verdict = outcome & VERDICT_BITS
        detail = outcome >> 32
        if outcome & BY_RULE:
            reasons = (self._rule_ids[detail],)
        else:
            reasons = reason_names(detail) if verdict == SPAM_ROUTE else ()
        cause = self._causes[detail] if verdict == DEAD_ROUTE else None
        return Outcome(
            verdict=VERDICTS[verdict],
            reasons=reasons,
            by_rule=bool(outcome & BY_RULE),
            shadow=bool(outcome & SHADOWED),
            scored=not outcome & UNSCORED,
            cause=cause,
        )

    def render(self, frame):
        """Return bytes for each record: frame(outcome) gives those before and after its score."""
        cdef dict frames = {}
        cdef list rendered = []
        cdef bytes before = b"", after = b""
        cdef Py_ssize_t record
        for record in range(self._outcomes.shape[0]):
            if record == 0 or self._outcomes[record] != self._outcomes[record - 1]:
                key = self._outcomes[record]
                parts = frames.get(key)
                if parts is None:
                    parts = frames[key] = frame(self.outcome(record))
                before, after = parts
            rendered.append(_framed(before, self._scores[record], self._thresholds[record], after))
        return rendered


cdef inline bint _outranks(
    Py_ssize_t text, Py_ssize_t other, const double[::1] scores, const int32_t[::1] allows
) noexcept:
    """An allowed text speaks for its record only if all the others are allowed too."""
    if allows is not None and (allows[text] == 0) != (allows[other] == 0):
        return allows[text] == 0
    return scores[text] > scores[other]


cdef inline bytes _framed(bytes before, double score, double threshold, bytes after):
    if isnan(score):
        return before + after
    cdef Py_ssize_t head = len(before), tail = len(after)
    cdef bytes whole = PyBytes_FromStringAndSize(NULL, head + SCORE_WIDTH + tail)
    cdef char* out = PyBytes_AS_STRING(whole)
    memcpy(out, <const char*>before, head)
    _write_score(out + head, score, threshold)
    memcpy(out + head + SCORE_WIDTH, <const char*>after, tail)
    return whole


cdef inline void _write_score(char* out, double score, double threshold) noexcept:
    """Write four decimals, rounded to the nearest on the score's own side of the threshold."""
    cdef unsigned int steps = <unsigned int>(score * SCORE_STEPS + 0.5)
    cdef bint shown_as_spam = steps / <double>SCORE_STEPS >= threshold
    cdef int place
    if shown_as_spam != (score >= threshold):
        steps += -1 if shown_as_spam else 1
    for place in range(SCORE_WIDTH - 1, 1, -1):
        out[place] = c"0" + steps % 10
        steps //= 10
    out[0] = c"0" + steps
    out[1] = c"."


def shown_score(double score, double threshold):
    """Return a score as headers and commands show it."""
    return _framed(b"", score, threshold, b"").decode()
