import random

import numpy as np
import pytest

from smsift.training.corpus import Corpus

HAM_WORDS = ["lunch", "meeting", "tomorrow", "home", "Mum", "running", "late", "today", "我们"]
SPAM_WORDS = ["WIN", "prize", "claim", "cash", "urgent", "offers", "today", "home", "中奖"]


@pytest.fixture(scope="session")
def toy_corpus():
    """Three hundred messages of a few words. A third are spam, and those hold a number."""
    chance = random.Random(0)
    spam = np.arange(300) % 3 == 0
    texts = [
        " ".join(chance.choices(SPAM_WORDS if is_spam else HAM_WORDS, k=chance.randint(3, 9)))
        + (f" {chance.randint(10, 30)}" if is_spam else "")
        for is_spam in spam
    ]
    return Corpus(texts, spam, [""] * len(texts))
