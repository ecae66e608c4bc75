"""Text to score in one process, on one core."""

from benchmarks import messages
from benchmarks.harness import Row, race, speedup
from benchmarks.papers_way import HmmFilter
from benchmarks.peers import train_fasttext
from smsift import Model
from smsift.training.corpus import Corpus
from smsift.training.recipe import train


def run(quick: bool) -> list[Row]:
    count, repeats = (5_000, 3) if quick else (50_000, 9)
    model = Model.starter()
    corpus = messages.training_corpus()
    texts = messages.english(count)
    return [
        *_english(model, corpus, texts, repeats),
        _wide_vocabulary(model, corpus, messages.labelled(count).texts, repeats),
        _trained(corpus, texts, repeats),
        _chinese(model, messages.chinese(count), repeats),
        _one_at_a_time(model, corpus, texts, repeats),
    ]


def _english(model: Model, corpus: Corpus, texts: list[str], repeats: int) -> list[Row]:
    tuned, default = train_fasttext(corpus), train_fasttext(corpus, dimensions=100)
    papers = HmmFilter(corpus)
    peers = {
        "fastText, words, 10 dimensions": (lambda: tuned.predict(texts), 10),
        "fastText, words, its default 100 dimensions": (lambda: default.predict(texts), 10),
        "nltk, jieba and hmmlearn": (lambda: papers.scores(texts), 100),
    }
    contenders = {name: work for name, (work, _) in peers.items()}
    times = race({"smsift": lambda: model.scores(texts), **contenders}, repeats)
    work = "`Model.scores`, English"
    return [
        speedup(work, name, times["smsift"], times[name], goal=goal, count=len(texts))
        for name, (_, goal) in peers.items()
    ]


def _wide_vocabulary(model: Model, corpus: Corpus, texts: list[str], repeats: int) -> Row:
    """The held-out templates are few enough to stay in the caches, so check on thousands."""
    note = "variations of the texts that both were trained on"
    return _beside_fasttext("wide vocabulary", model, corpus, texts, repeats, note)


def _trained(corpus: Corpus, texts: list[str], repeats: int) -> Row:
    """Unlike the starter, a model from `train` takes a second look at all but plain ham."""
    return _beside_fasttext("a model from `train`", train(corpus), corpus, texts, repeats)


def _beside_fasttext(
    case: str, model: Model, corpus: Corpus, texts: list[str], repeats: int, note: str = ""
) -> Row:
    peer = train_fasttext(corpus)
    contenders = {"smsift": lambda: model.scores(texts), "peer": lambda: peer.predict(texts)}
    ours, theirs = race(contenders, repeats).values()
    work, beside = f"`Model.scores`, {case}", "fastText, words, 10 dimensions"
    return speedup(work, beside, ours, theirs, count=len(texts), note=note)


def _chinese(model: Model, texts: list[str], repeats: int) -> Row:
    import rjieba

    def spaced(batch: list[str]) -> list[str]:
        return [" ".join(rjieba.cut(text)) for text in batch]

    corpus = messages.chinese_corpus()
    peer = train_fasttext(Corpus(spaced(corpus.texts), corpus.spam, corpus.categories))
    ours, theirs = race(
        {"smsift": lambda: model.scores(texts), "peer": lambda: peer.predict(spaced(texts))},
        repeats,
    ).values()
    work = "`Model.scores`, Chinese"
    return speedup(work, "rjieba and fastText", ours, theirs, goal=5, count=len(texts))


def _one_at_a_time(model: Model, corpus: Corpus, texts: list[str], repeats: int) -> Row:
    peer = train_fasttext(corpus)
    classify, predict = model.classify, peer.f.predict

    def classify_each() -> None:
        for text in texts:
            classify(text)

    def predict_each() -> None:
        for text in texts:
            predict(text + "\n", 1, 0.0, "strict")

    ours, theirs = race({"smsift": classify_each, "peer": predict_each}, repeats).values()
    return speedup(
        "`Model.classify`, one message",
        "fastText's `predict`",
        ours,
        theirs,
        goal=2,
        count=len(texts),
        note="fastText's native call, without the Python wrapper, which fails on numpy 2",
    )
