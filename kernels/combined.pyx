"""The default scorer: Viterbi finds the body of a message, and the centroids judge that body."""

from libc.math cimport exp
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t

from smsift.kernels cimport body as hmm
from smsift.kernels cimport tokens as t
from smsift.kernels.features cimport ROW, ROWS_PER_LINK, TABLE_BITS, Extractor, length_scale
from smsift.kernels.texts cimport Texts, prefetch
from smsift.kernels.tokenizer cimport Listener

import numpy as np

from smsift.errors import ModelError
from smsift.kernels.tokenizer import words

# A slot holds centroid * 65536 + emission, so that one addition sums both. Within this limit a
# row's sum fits each half.
WEIGHT_LIMIT = 32767 // ROW

cdef enum:
    PADDING_ROWS = 10  # so much filler around a body that is like spam is named as a reason
    FAMILIAR_PERCENT = 40
    DECEPTIVE = t.DISGUISED | t.BRAND_IN_LINK | t.IP_ADDRESS | t.PUNYCODE
    RISKY_LINK = t.UNKNOWN_DOMAIN | t.IP_ADDRESS | t.SHORTENER | t.MESSENGER
    SPARE_CAPACITY = 4096  # buffers up to this size are kept between calls

cdef struct Sums:
    int32_t centroid
    int32_t emission


cdef _array(arrays, name, dtype, size):
    array = arrays.get(name)
    if array is None or array.dtype != dtype or array.shape != (size,):
        raise ModelError(f"the model's array {name} is missing or has the wrong shape")
    return np.require(array, requirements="CA")


cdef class CombinedScorer:
    cdef const int32_t[::1] table
    cdef double bias, centroid_scale, gain_scale, gain_cap, switch_cost, disguise, strange, harmless
    cdef const uint8_t[::1] familiar
    cdef Extractor spare

    def __cinit__(self, header, arrays):
        self.table = _array(arrays, "weights", np.int32, 1 << TABLE_BITS)
        self.familiar = _array(arrays, "familiar", np.uint8, 1 << TABLE_BITS - 3)
        scales = _array(arrays, "scales", np.float64, 8)
        step = _array(arrays, "emission_step", np.float64, 1)[0]
        if not ((np.abs(scales) < 1e12).all() and 0 < step < 1e12):
            raise ModelError("the model's scales are out of range")
        self.bias, self.centroid_scale, self.disguise, self.strange, self.harmless = scales[:5]
        self.gain_scale, self.gain_cap, self.switch_cost = scales[5:]

    def assess(self, texts, Listener listener=None):
        cdef Texts batch = Texts(texts)
        scores, findings = np.empty(batch.count), np.empty(batch.count, np.uint32)
        cdef double[::1] score_view = scores
        cdef uint32_t[::1] finding_view = findings
        cdef Extractor extractor = self._borrow()
        cdef Py_ssize_t index
        if listener is None:
            with nogil:
                for index in range(batch.count):
                    prefetch(batch.spans + min(index + 2, batch.count - 1))
                    extractor.extract(batch.spans[index].data, batch.spans[index].size)
                    score_view[index] = self._score(extractor, &finding_view[index])
        else:
            for index in range(batch.count):
                extractor.extract(batch.spans[index].data, batch.spans[index].size)
                score_view[index] = self._score(extractor, &finding_view[index])
                listener.hear(index, &extractor.tokens, batch.spans[index].data)
        self._give_back(extractor)
        return scores, findings

    def assess_one(self, text):
        cdef Extractor extractor = self._extracted(text)
        cdef uint32_t findings
        cdef double score = self._score(extractor, &findings)
        self._give_back(extractor)
        return score, findings

    def words(self, text):
        """List each token with its Viterbi state and what it adds to the log-odds of spam."""
        cdef Extractor extractor = self._extracted(text)
        cdef hmm.Body body
        self._decode(extractor, &body)
        cdef double scale = self.centroid_scale * length_scale(body.end - body.start)
        cdef double share = self._gain_odds(body.gain) / body.gain if body.gain else 0
        cdef int row, start, end = 0
        cdef Sums sums
        explained = []
        for index, word in enumerate(words(text)):
            start, weight, state = end, 0.0, "filler"
            end += 1 + ROWS_PER_LINK * (extractor.tokens.items[index].kind == t.LINK)
            for row in range(max(start, body.start), min(end, body.end)):
                sums = self._sums(extractor.rows + ROW * row)
                weight += scale * sums.centroid + share * sums.emission
                state = "body"
            explained.append((word, state, weight))
        return explained

    cdef Extractor _borrow(self):
        cdef Extractor extractor = self.spare
        self.spare = None
        return Extractor() if extractor is None else extractor

    cdef void _give_back(self, Extractor extractor) noexcept:
        if extractor.tokens.capacity <= SPARE_CAPACITY:
            self.spare = extractor

    cdef Extractor _extracted(self, text):
        cdef Texts one = Texts.__new__(Texts, (text,))
        cdef Extractor extractor = self._borrow()
        extractor.extract(one.spans[0].data, one.spans[0].size)
        return extractor

    cdef inline Sums _sums(self, const uint32_t* row) noexcept nogil:
        cdef const uint32_t* table = <const uint32_t*>&self.table[0]
        cdef uint32_t both = 0
        cdef int column
        for column in range(ROW):
            both += table[row[column]]
        return Sums(<int16_t>((both + 0x8000) >> 16), <int16_t>both)

    cdef inline double _gain_odds(self, double gain) noexcept nogil:
        return self.gain_scale * min(gain, self.gain_cap)

    cdef inline int64_t _decode(self, Extractor extractor, hmm.Body* body) noexcept nogil:
        """Find the body, and return the sum of its centroid weights."""
        # The tokenizer is done with its scratch space, which has room for a total a row.
        cdef int64_t* totals = <int64_t*>extractor.tokens.scratch
        cdef const uint32_t* rows = extractor.rows
        cdef int64_t total = 0
        cdef hmm.Body best
        cdef int row
        cdef Sums sums
        hmm.begin(&best, self.switch_cost)
        totals[0] = 0
        for row in range(extractor.row_count):
            sums = self._sums(rows + ROW * row)
            total += sums.centroid
            totals[row + 1] = total
            hmm.extend(&best, row, sums.emission)
        hmm.finish(&best, extractor.row_count)
        body[0] = best
        return totals[best.end] - totals[best.start]

    cdef inline double _score(self, Extractor extractor, uint32_t* findings) noexcept nogil:
        findings[0] = extractor.tokens.findings
        if not extractor.row_count:
            return 0
        cdef hmm.Body body
        # The squared distances to two centroids differ by a linear function of the features.
        cdef double nearer_spam = self.centroid_scale * self._decode(extractor, &body)
        cdef int rows = body.end - body.start
        nearer_spam *= length_scale(rows)
        findings[0] |= (nearer_spam > 0) * (
            t.NEAR_SPAM | t.LURE * (extractor.row_count - rows >= PADDING_ROWS)
        )
        cdef double odds = self.bias + nearer_spam + self._gain_odds(body.gain)
        odds += self.disguise * (findings[0] & t.DISGUISED)
        # A lure with no risky link can do less harm, and with no number to call even less.
        odds += self.harmless * (findings[0] & RISKY_LINK == 0) * (
            1 - 0.5 * (findings[0] & (t.HAS_PHONE | t.HAS_EMAIL) != 0)
        )
        if odds > 0 and not findings[0] & DECEPTIVE and self._is_strange(extractor):
            # Never below even odds, which keeps the order of scores.
            odds = max(odds + self.strange, odds / 100)
        return 1 / (1 + exp(-odds))

    cdef bint _is_strange(self, Extractor extractor) noexcept nogil:
        """Tell whether the model can read too little of a text to blame its link or its looks."""
        cdef const uint32_t* row = extractor.rows
        cdef int index, kind, total = 0, familiar = 0
        for index in range(extractor.tokens.count):
            kind = extractor.tokens.items[index].kind
            total += kind <= t.GLYPH
            # The word and its first letters both, because one alone collides too often.
            familiar += (kind <= t.GLYPH) & self._knows(row[0]) & self._knows(row[2])
            row += ROW * (1 + ROWS_PER_LINK * (kind == t.LINK))
        return 100 * familiar <= FAMILIAR_PERCENT * total

    cdef inline int _knows(self, uint32_t slot) noexcept nogil:
        return self.familiar[slot >> 3] >> (slot & 7) & 1
