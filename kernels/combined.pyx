"""The default scorer: Viterbi and the centroid distance, fed from the same feature rows."""

from libc.math cimport exp, sqrt
from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t

from smsift.kernels cimport lure as hmm
from smsift.kernels cimport tokens as t
from smsift.kernels.features cimport ROW, ROWS_PER_LINK, TABLE_BITS, Extractor
from smsift.kernels.texts cimport Texts

import numpy as np

from smsift.errors import ModelError
from smsift.kernels.tokenizer import words

# A slot holds centroid * 65536 + emission, so that one addition sums both. Within this limit a
# row's sum fits each half.
WEIGHT_LIMIT = 32767 // ROW

cdef enum:
    LURE_EVIDENCE = 1  # log-odds from which the lure is named as a reason
    SPARE_CAPACITY = 4096  # buffers up to this size are kept between calls

cdef struct Sums:
    int32_t centroid
    int32_t emission


cdef class CombinedScorer:
    cdef const int32_t[::1] table
    cdef double bias, centroid_scale, lure_scale, lure_cap
    cdef Extractor spare

    def __cinit__(self, header, arrays):
        table, scales = arrays.get("weights"), arrays.get("scales")
        if table is None or table.dtype != np.int32 or table.shape != (1 << TABLE_BITS,):
            raise ModelError("the model's weights are missing or have the wrong shape")
        if scales is None or scales.dtype != np.float64 or scales.shape != (4,):
            raise ModelError("the model's scales are missing or have the wrong shape")
        if not (np.abs(scales) < 1e9).all():
            raise ModelError("the model's scales are out of range")
        self.table = np.require(table, requirements="CA")
        self.bias, self.centroid_scale, self.lure_scale, self.lure_cap = scales

    def assess(self, texts):
        cdef Texts batch = Texts(texts)
        scores, findings = np.empty(batch.count), np.empty(batch.count, np.uint32)
        cdef double[::1] score_view = scores
        cdef uint32_t[::1] finding_view = findings
        cdef Extractor extractor = self._borrow()
        cdef Py_ssize_t index
        with nogil:
            for index in range(batch.count):
                extractor.extract(batch.spans[index].data, batch.spans[index].size)
                score_view[index] = self._score(extractor)
                finding_view[index] = extractor.tokens.findings
        self._give_back(extractor)
        return scores, findings

    def assess_one(self, text):
        cdef Extractor extractor = self._extracted(text)
        result = self._score(extractor), extractor.tokens.findings
        self._give_back(extractor)
        return result

    def words(self, text):
        """List each token with its Viterbi state and what it adds to the log-odds of spam."""
        cdef Extractor extractor = self._extracted(text)
        cdef hmm.Lure lure
        cdef int row, end = 0
        cdef Sums sums
        hmm.begin(&lure)
        for row in range(extractor.row_count):
            hmm.trace(&lure, row, self._sums(extractor.rows + ROW * row).emission)
        cdef double share = self._lure_odds(lure.gain) / lure.gain if lure.gain else 0
        explained = []
        for index, word in enumerate(words(text)):
            start, weight = end, 0.0
            end += 1 + ROWS_PER_LINK * (extractor.tokens.items[index].kind == t.LINK)
            for row in range(start, end):
                sums = self._sums(extractor.rows + ROW * row)
                weight += self.centroid_scale * sums.centroid / sqrt(extractor.row_count)
                weight += share * sums.emission * (lure.start <= row < lure.end)
            lured = start < lure.end and end > lure.start
            lured = lured and self._lure_odds(lure.gain) >= LURE_EVIDENCE
            explained.append((word, "spam" if lured else "ham", weight))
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

    cdef inline double _lure_odds(self, double gain) noexcept nogil:
        return min(self.lure_scale * gain, self.lure_cap)

    cdef inline double _score(self, Extractor extractor) noexcept nogil:
        if not extractor.tokens.count:
            return 0
        cdef hmm.Lure lure
        cdef int64_t centroid = 0
        cdef int row
        cdef Sums sums
        hmm.begin(&lure)
        for row in range(extractor.row_count):
            sums = self._sums(extractor.rows + ROW * row)
            centroid += sums.centroid
            hmm.extend(&lure, sums.emission)
        # The squared distances to two centroids differ by a linear function of the features.
        cdef double nearer_spam = self.centroid_scale * centroid / sqrt(extractor.row_count)
        cdef double lure_odds = self._lure_odds(lure.gain)
        extractor.tokens.findings |= t.NEAR_SPAM * (nearer_spam > 0)
        extractor.tokens.findings |= t.LURE * (lure_odds >= LURE_EVIDENCE)
        return 1 / (1 + exp(-self.bias - nearer_spam - lure_odds))
