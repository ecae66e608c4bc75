"""Baum-Welch for a discrete hidden Markov model with two states."""

from libc.math cimport log
from libc.stdint cimport int32_t

from collections import namedtuple

import numpy as np

# Probabilities: start[state], transition[state, next state] and emission[word, state].
Hmm = namedtuple("Hmm", "start transition emission")


cdef double _forward(
    const int32_t[::1] words,
    const double[::1] start,
    const double[:, ::1] transition,
    const double[:, ::1] emission,
    double[:, ::1] alpha,
) noexcept nogil:
    """Fill alpha[t] with P(state at t | words up to t), and return the log-likelihood."""
    cdef double ham = start[0], spam = start[1], total, likelihood = 1, logs = 0
    cdef Py_ssize_t t
    for t in range(words.shape[0]):
        ham *= emission[words[t], 0]
        spam *= emission[words[t], 1]
        total = ham + spam
        ham /= total
        spam /= total
        alpha[t, 0], alpha[t, 1] = ham, spam
        ham, spam = (
            ham * transition[0, 0] + spam * transition[1, 0],
            ham * transition[0, 1] + spam * transition[1, 1],
        )
        likelihood *= total
        if likelihood < 1e-100:  # One logarithm serves dozens of words.
            logs += log(likelihood)
            likelihood = 1
    return logs + log(likelihood)


cdef void _backward(
    const int32_t[::1] words,
    const double[:, ::1] transition,
    double[:, ::1] alpha,
    double[:, ::1] moves,
    double[:, ::1] emitted,
) noexcept nogil:
    """Count the expected moves and emissions, and leave P(first state | all words) in alpha[0].

    P(i at t, j at t + 1 | all) = alpha[t, i] transition[i, j] P(j at t + 1 | all) / P(j at t + 1 |
    words up to t), which needs neither the emissions nor a second, scaled table.
    """
    cdef Py_ssize_t i, j, t = words.shape[0] - 1
    cdef double joint[2][2]
    cdef double counted[2][2]
    cdef double later[2]
    cdef double share
    for j in range(2):
        later[j] = alpha[t, j]
        emitted[words[t], j] += later[j]
        counted[0][j] = counted[1][j] = 0
    for t in range(words.shape[0] - 2, -1, -1):
        for j in range(2):
            for i in range(2):
                joint[i][j] = alpha[t, i] * transition[i, j]
            share = later[j] * (1 / (joint[0][j] + joint[1][j] + 1e-300))
            for i in range(2):
                joint[i][j] *= share
                counted[i][j] += joint[i][j]
        for i in range(2):
            later[i] = joint[i][0] + joint[i][1]
            emitted[words[t], i] += later[i]
    for i in range(2):
        alpha[0, i] = later[i]
        for j in range(2):
            moves[i, j] = counted[i][j]


cdef _shares(counts, previous, axis):
    """Normalise the counts. A state that was never visited keeps what it had."""
    totals = counts.sum(axis=axis, keepdims=True)
    return np.divide(counts, totals, out=np.array(previous), where=totals > 0)


cdef _step(model, const int32_t[::1] words, double[:, ::1] alpha):
    cdef const double[::1] start = model.start
    cdef const double[:, ::1] transition = model.transition, emission = model.emission
    cdef double[:, ::1] moves = np.zeros((2, 2)), emitted = np.zeros_like(model.emission)
    cdef double likelihood
    with nogil:
        likelihood = _forward(words, start, transition, emission, alpha)
        _backward(words, transition, alpha, moves, emitted)
    if not np.isfinite(likelihood):
        raise ValueError("the model gives these words no probability")
    return likelihood, Hmm(
        np.array(alpha[0]),
        _shares(np.asarray(moves), model.transition, 1),
        _shares(np.asarray(emitted), model.emission, 0),
    )


def baum_welch(model, words, double tolerance, int max_steps, on_step=None):
    """Refit the model to one sequence until its log-likelihood gains less than the tolerance.

    Return the new model, and the log-likelihood before each step.
    """
    shapes = model.start.shape, model.transition.shape, model.emission.shape[1:]
    if shapes != ((2,), (2, 2), (2,)):
        raise ValueError("the model must have two states")
    if not len(words) or words.min() < 0 or words.max() >= len(model.emission):
        raise ValueError("there must be words, and each must have a row of emissions")
    alpha = np.empty((len(words), 2))
    history = []
    for step in range(max_steps):
        likelihood, model = _step(model, words, alpha)
        history.append(likelihood)
        if on_step:
            on_step(step + 1)
        if step and likelihood - history[step - 1] < tolerance:
            break
    return model, history
