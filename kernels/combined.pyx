"""The default scorer: Viterbi finds the body of a message, and the centroids judge that body."""

cimport cython
from libc.math cimport INFINITY, exp
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t

from smsift.kernels cimport body as hmm
from smsift.kernels cimport features as f
from smsift.kernels cimport lures
from smsift.kernels cimport tokens as t
from smsift.kernels.details cimport SecondLook
from smsift.kernels.features cimport LINK_ROWS, ROW, TABLE_BITS
from smsift.kernels.texts cimport Texts, prefetch
from smsift.kernels.tokenizer cimport Listener, Tokenizer
from smsift.kernels.tokens cimport Token, Tokens

import numpy as np

from smsift.errors import ModelError
from smsift.kernels.model_arrays import checked, numbers
from smsift.kernels.tokenizer import words

# A slot holds centroid * 65536 + emission, so that one addition sums both. Within this limit a
# row's sum fits each half.
WEIGHT_LIMIT = 32767 // ROW
# The kernel's names in a model file. PLAIN_KERNEL has no second look, and DETAILED_KERNEL has one.
# BODY_KERNEL may. It allows gaps in the body, and tells a strange language by the body too.
KERNELS = "combined", "combined-details", "combined-body"
PLAIN_KERNEL, DETAILED_KERNEL, BODY_KERNEL = KERNELS

cdef enum:
    PADDING_ROWS = 10  # so much filler around a body that is like spam is named as a reason
    GAP_SWITCHES = 3  # a gap in the body costs so many changes of state, so a few words make none
    BLOCK_ROWS = 128  # described before any is looked up, so that the cache misses overlap
    FAMILIAR_PERCENT = 40
    FLUENT_PERCENT = 60
    FEW_WORDS = 5  # fewer, such as "reply STOP", end ham in any language
    DECEPTIVE = t.DISGUISED | t.BRAND_IN_LINK | t.IP_ADDRESS | t.PUNYCODE
    SPARE_CAPACITY = 4096  # buffers up to this size are kept between calls

cdef struct Words:
    int total
    int familiar

cdef struct Sums:
    int32_t centroid
    int32_t emission


cdef inline Sums _sums(const int32_t* table, const uint32_t* row) noexcept nogil:
    cdef uint32_t both = 0
    cdef int column
    for column in range(ROW):
        both += <uint32_t>table[row[column]]
    return Sums(<int16_t>((both + 0x8000) >> 16), <int16_t>both)


cdef inline bint _exceeds(Words count, int percent) noexcept nogil:
    return 100 * count.familiar > percent * count.total


@cython.final
cdef class CombinedScorer:
    cdef const int32_t[::1] table
    cdef double bias, centroid_scale, gain_scale, gain_cap, switch_cost, disguise, strange, harmless
    cdef double gap_cost, lure_cost
    cdef const uint8_t[::1] familiar
    cdef bint reads_body
    cdef SecondLook second
    cdef Tokenizer spare

    def __cinit__(self, header, arrays):
        self.table = checked(arrays, "weights", np.int32, (1 << TABLE_BITS,))
        self.familiar = checked(arrays, "familiar", np.uint8, (1 << TABLE_BITS - 3,))
        scales = checked(arrays, "scales", np.float64, (8,))
        step = checked(arrays, "emission_step", np.float64, (1,))[0]
        if not ((np.abs(scales) < 1e12).all() and 0 < step < 1e12):
            raise ModelError("the model's scales are out of range")
        self.bias, self.centroid_scale, self.disguise, self.strange, self.harmless = scales[:5]
        self.gain_scale, self.gain_cap, self.switch_cost = scales[5:]
        self.reads_body = header["kernel"] == BODY_KERNEL
        self.gap_cost = GAP_SWITCHES * self.switch_cost if self.reads_body else INFINITY
        self.lure_cost = INFINITY
        if self.reads_body and "lure_cost" in arrays:
            self.lure_cost = numbers(arrays, "lure_cost", (1,), 0, 1e12)[0]
        if header["kernel"] == DETAILED_KERNEL or self.reads_body and "details" in arrays:
            self.second = SecondLook(arrays)

    def assess(self, texts, Listener listener=None):
        cdef Texts batch = Texts(texts)
        scores, findings = np.empty(batch.count), np.empty(batch.count, np.uint32)
        cdef double[::1] score_view = scores
        cdef uint32_t[::1] finding_view = findings
        cdef Tokenizer tokenizer = self._borrow()
        cdef Py_ssize_t index
        if listener is None:
            with nogil:
                for index in range(batch.count):
                    score_view[index] = self._assess(tokenizer, batch, index, &finding_view[index])
        else:
            for index in range(batch.count):
                score_view[index] = self._assess(tokenizer, batch, index, &finding_view[index])
                listener.hear(index, &tokenizer.tokens, batch.spans[index].data)
        self._give_back(tokenizer)
        return scores, findings

    def assess_one(self, text):
        cdef Tokenizer tokenizer = self._borrow()
        cdef uint32_t findings
        cdef double score = self._assess(tokenizer, Texts.__new__(Texts, (text,)), 0, &findings)
        self._give_back(tokenizer)
        return score, findings

    def words(self, text):
        """List each token with its Viterbi state and what it adds to the log-odds of spam."""
        cdef Texts one = Texts((text,))
        cdef Tokenizer tokenizer = Tokenizer()
        cdef const Tokens* tokens = &tokenizer.tokens
        tokenizer.read(one.spans[0].data, one.spans[0].size)
        cdef hmm.Body body
        cdef double nearer_spam = self._judge(tokens, &body)
        cdef double odds = self._first_odds(nearer_spam, body)
        cdef f.Walk walk = f.begin_walk(tokens)
        cdef uint32_t[LINK_ROWS * ROW] rows
        cdef int index, row, start, end = 0
        cdef Sums sums
        inside = np.zeros(tokens.count, np.bool_)
        centroids, emissions = np.zeros((2, tokens.count))
        for index in range(tokens.count):
            start = end
            end += f.describe(&walk, tokens, tokens.items + index, rows)
            for row in range(start, end):
                if hmm.covers(body, row):
                    sums = _sums(&self.table[0], rows + ROW * (row - start))
                    centroids[index] += sums.centroid
                    emissions[index] += sums.emission
                    inside[index] = True
        weights = self.centroid_scale * f.length_scale(body.rows) * centroids
        if tokens.count:
            # A lure's words share the cost of judging it alone.
            weights[inside] += (nearer_spam - weights.sum()) / inside.sum()
        if body.gain and emissions.sum():
            # The body's words share its gain, and with it the cost of entering and leaving.
            weights += self._gain_odds(body.gain) / emissions.sum() * emissions
        if tokens.count and self._in_doubt(odds):
            weights *= self.second.share
            if not self._is_strange(tokens, body):
                weights += self.second.by_token(tokens, one.spans[0].data, body)
        states = np.where(inside, "body", "filler").tolist()
        return list(zip(words(text), states, weights.tolist()))

    cdef Tokenizer _borrow(self):
        cdef Tokenizer tokenizer = self.spare
        self.spare = None
        return Tokenizer() if tokenizer is None else tokenizer

    cdef void _give_back(self, Tokenizer tokenizer) noexcept:
        if tokenizer.tokens.capacity <= SPARE_CAPACITY:
            self.spare = tokenizer

    cdef inline double _gain_odds(self, double gain) noexcept nogil:
        return self.gain_scale * min(gain, self.gain_cap)

    cdef inline double _first_odds(self, double nearer_spam, hmm.Body body) noexcept nogil:
        return self.bias + nearer_spam + self._gain_odds(body.gain)

    cdef inline bint _in_doubt(self, double odds) noexcept nogil:
        """Tell whether the first look's log-odds get a second look."""
        return self.second is not None and odds > self.second.floor

    cdef inline double _judge(self, const Tokens* tokens, hmm.Body* body) noexcept nogil:
        """Find the body, and say how much nearer it is to the spam centroid, in log-odds."""
        # The tokenizer is done with its scratch space, which has room for two numbers a row.
        cdef int64_t* totals = <int64_t*>tokens.scratch
        body[0] = self._decode(tokens, totals)
        # The squared distances to two centroids differ by a linear function of the features.
        cdef double nearer_spam = self.centroid_scale * hmm.sum_over(body[0], totals)
        nearer_spam *= f.length_scale(body.rows)
        if self.lure_cost == INFINITY:
            return nearer_spam
        cdef lures.Stretch lure = lures.most_like_spam(tokens, body[0], totals)
        cdef double alone = self.centroid_scale * lure.margin - self.lure_cost
        if lure.end and alone > max(nearer_spam, 0) and lures.is_spaced(tokens, lure):
            body[0] = hmm.unbroken(body.gain, lure.start, lure.end)
            return alone
        return nearer_spam

    cdef inline hmm.Body _decode(self, const Tokens* tokens, int64_t* totals) noexcept nogil:
        """Run Viterbi, and leave in `totals` the sum of the centroid weights before each row."""
        cdef const int32_t* table = &self.table[0]
        cdef const Token* token = tokens.items
        cdef const Token* stop = token + tokens.count
        cdef f.Walk walk = f.begin_walk(tokens)
        cdef uint32_t[(BLOCK_ROWS + LINK_ROWS) * ROW] rows
        cdef Py_ssize_t row = 0, count, index
        cdef int64_t total = 0
        cdef Sums sums
        cdef hmm.Trellis trellis
        totals[0] = 0
        cdef double* gains = <double*>(totals + f.row_count(tokens) + 1)
        hmm.begin(&trellis, self.switch_cost, self.gap_cost, gains)
        while token < stop:
            count = 0
            while (token < stop) & (count < BLOCK_ROWS):
                count += f.describe(&walk, tokens, token, rows + ROW * count)
                token += 1
            for index in range(count):
                sums = _sums(table, rows + ROW * index)
                total += sums.centroid
                totals[row + 1] = total
                hmm.extend(&trellis, row, sums.emission)
                row += 1
        return hmm.trace_back(&trellis, row)

    cdef inline double _assess(
        self, Tokenizer tokenizer, Texts batch, Py_ssize_t index, uint32_t* findings
    ) except -1 nogil:
        prefetch(batch.spans + min(index + 2, batch.count - 1))
        tokenizer.read(batch.spans[index].data, batch.spans[index].size)
        cdef const Tokens* tokens = &tokenizer.tokens
        findings[0] = tokens.findings
        if not tokens.count:
            return 0
        cdef hmm.Body body
        cdef double nearer_spam = self._judge(tokens, &body)
        findings[0] |= (nearer_spam > 0) * (
            t.NEAR_SPAM | t.LURE * (f.row_count(tokens) - body.rows >= PADDING_ROWS)
        )
        cdef double odds = self._first_odds(nearer_spam, body)
        cdef bint doubted = self._in_doubt(odds)
        cdef bint strange = doubted and self._is_strange(tokens, body)
        if doubted:
            odds *= self.second.share
            # In a strange language, layout alone would decide.
            if not strange:
                odds += self.second.odds(tokens, batch.spans[index].data, body)
        odds += self.disguise * (findings[0] & t.DISGUISED)
        # A lure with no risky link can do less harm, and with no number to call even less.
        odds += self.harmless * 0.5 * (f.contact(findings[0]) - f.RISKY_LINK)
        if odds > 0 and not findings[0] & DECEPTIVE:
            if strange if doubted else self._is_strange(tokens, body):
                # Never below even odds, which keeps the order of scores.
                odds = max(odds + self.strange, odds / 100)
        return 1 / (1 + exp(-odds))

    cdef bint _is_strange(self, const Tokens* tokens, hmm.Body body) noexcept nogil:
        """Tell whether the model can read too little of a text to blame its link or its looks."""
        cdef Words whole = Words(0, 0), inner = Words(0, 0)
        self._count_words(tokens, body, &whole, &inner)
        if not self.reads_body or body.rows == f.row_count(tokens):
            return not _exceeds(whole, FAMILIAR_PERCENT)
        if inner.total < FEW_WORDS:
            # Little more than a link is left, to be blamed only if the rest is surely chat.
            return whole.familiar < FEW_WORDS or not _exceeds(whole, FLUENT_PERCENT)
        # Strange filler must not excuse a familiar body.
        if inner.familiar >= FEW_WORDS and _exceeds(inner, FAMILIAR_PERCENT):
            return False
        return not _exceeds(whole, FAMILIAR_PERCENT)

    cdef inline void _count_words(
        self, const Tokens* tokens, hmm.Body body, Words* whole, Words* inner
    ) noexcept nogil:
        cdef f.Walk walk = f.begin_walk(tokens)
        cdef uint32_t[LINK_ROWS * ROW] row
        cdef int index, known, rows = 0
        for index in range(tokens.count):
            rows += f.describe(&walk, tokens, tokens.items + index, row)
            if tokens.items[index].kind <= t.GLYPH:
                # The word and its first letters both, because one alone collides too often.
                known = self._knows(row[0]) & self._knows(row[2])
                whole[0] = Words(whole.total + 1, whole.familiar + known)
                if hmm.covers(body, rows - 1):
                    inner[0] = Words(inner.total + 1, inner.familiar + known)

    cdef inline int _knows(self, uint32_t slot) noexcept nogil:
        return self.familiar[slot >> 3] >> (slot & 7) & 1
