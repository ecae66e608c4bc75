# One step of Viterbi over two states, in logarithms. Every scorer decodes with it.

cdef struct Paths:
    # The best path that ends in each state.
    double ham
    double spam

cdef struct Transitions:
    double ham_to_ham
    double ham_to_spam
    double spam_to_ham
    double spam_to_spam

cdef enum:
    HAM_CAME_FROM_SPAM = 1
    SPAM_CAME_FROM_SPAM = 2


cdef inline int advance(
    Paths* paths, const Transitions* moves, double ham_emission, double spam_emission
) noexcept nogil:
    """Extend both paths by a word, and return the back-pointers as bits. A tie goes to ham."""
    cdef double stay_ham = paths.ham + moves.ham_to_ham
    cdef double leave_spam = paths.spam + moves.spam_to_ham
    cdef double enter_spam = paths.ham + moves.ham_to_spam
    cdef double stay_spam = paths.spam + moves.spam_to_spam
    paths.ham = (leave_spam if leave_spam > stay_ham else stay_ham) + ham_emission
    paths.spam = (stay_spam if stay_spam > enter_spam else enter_spam) + spam_emission
    return (
        HAM_CAME_FROM_SPAM * (leave_spam > stay_ham)
        + SPAM_CAME_FROM_SPAM * (stay_spam > enter_spam)
    )
