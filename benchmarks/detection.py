"""Measure detection beside the peers: python -m benchmarks.detection CORPUS_FOLDER [TABLE...]."""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from benchmarks import disguises
from benchmarks.peers import SPAM_LABEL, one_line, train_character_svm, train_fasttext
from smsift import Model
from smsift.kernels.features import GROUPS
from smsift.kernels.tokenizer import template_keys
from smsift.training.corpus import Corpus, read_corpus
from smsift.training.default.calibration import log_odds
from smsift.training.recipe import train
from smsift.training.splits import out_of_fold
from smsift.training.starter import build

TEST_ONLY = ("codes-multilingual", "nigeria-banks")
SPLITS = 10
CROSS_VALIDATED = {"UCI": "SMSSpamCollection", "Chinese": "chinese.tsv", "Thai": "thai.tsv"}
BUDGET = 0.005

# Gives each text's lead over the filter's own threshold: held from 0 upwards.
Filter = Callable[[list[str]], np.ndarray]


def ours(model: Model, threshold: float | None = None) -> Filter:
    return lambda texts: log_odds(model.scores(texts)) - log_odds(threshold or model.threshold)


def fasttext(corpus: Corpus) -> Filter:
    model = train_fasttext(corpus, character_ngrams=True)

    def leads(texts):
        labels, chances = model.predict([one_line(text) for text in texts])
        signs = [1 if label[0] == SPAM_LABEL else -1 for label in labels]
        return np.array(signs) * (np.array(chances)[:, 0] - 0.5)

    return leads


def starters(sources: list[Corpus]) -> dict[str, Filter]:
    same_data = build.training_set(sources)[0]
    return {
        "smsift": ours(build.train_starter(sources)),
        "fastText": fasttext(same_data),
        "character SVM": train_character_svm(same_data).decision_function,
    }


def others(sources: dict[str, Corpus], left_out: str) -> list[Corpus]:
    return [corpus for name, corpus in sources.items() if name != left_out]


def kinds(name: str, corpus: Corpus) -> np.ndarray:
    """Sort a source's messages into the rows of the report."""
    category = np.array(corpus.categories)
    ham = np.where(category == "marketing", "marketing held", "other ham held")
    ham = np.where(np.isin(category, ["code", "notice"]), "codes and notices held", ham)
    smishing = (category == "fraud") & (name == "smishx")
    return np.where(corpus.spam, np.where(smishing, "smishing caught", "other spam caught"), ham)


def share(leads: np.ndarray) -> str:
    return f"{np.mean(leads >= 0):.1%} ({np.sum(leads >= 0)})"


def caught_within_budget(leads: np.ndarray, kind: np.ndarray) -> str:
    threshold = np.quantile(leads[kind == "codes and notices held"], 1 - BUDGET, method="higher")
    return f"{np.mean(leads[kind == 'smishing caught'] > threshold):.1%}"


def show(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def unseen_sources(folder: Path) -> None:
    sources = build.read_sources(folder)
    trials = [(name, corpus, starters(others(sources, name))) for name, corpus in sources.items()]
    whole = starters(list(sources.values()))
    trials += [(name, read_corpus([folder / f"{name}.tsv"]), whole) for name in TEST_ONLY]
    source = np.concatenate([[name] * len(corpus) for name, corpus, _ in trials])
    kind = np.concatenate([kinds(name, corpus) for name, corpus, _ in trials])
    leads = [
        np.concatenate([filters[peer](corpus.texts) for _, corpus, filters in trials])
        for peer in whole
    ]
    rows = []
    for what in sorted(set(kind)):
        names = dict.fromkeys(source[kind == what])
        for name in [*names, "all"] if len(names) > 1 else names:
            chosen = (kind == what) & ((source == name) | (name == "all"))
            rows.append([what, name, chosen.sum(), *(share(each[chosen]) for each in leads)])
    best = [caught_within_budget(each, kind) for each in leads]
    rows.append([f"smishing caught if {BUDGET:.1%} are held", "smishx", "", *best])
    show(["measure", "unseen source", "messages", *whole], rows)


def cross_validation(folder: Path) -> None:
    """One split's luck is as large as the gaps between the filters, so there are several."""
    rows = []
    for name, file in CROSS_VALIDATED.items():
        corpus = read_corpus([folder / file])
        found = np.array([_accuracies(corpus, seed) for seed in range(SPLITS)])
        cells = [f"{each.mean():.4f} ({each.min():.4f} to {each.max():.4f})" for each in found.T]
        rows.append([name, len(corpus), *cells])
    show(["corpus", "messages", "smsift", "fastText", "character SVM"], rows)


def _accuracies(corpus: Corpus, seed: int) -> np.ndarray:
    def leads(seen_rows: np.ndarray, unseen_rows: np.ndarray) -> np.ndarray:
        seen, texts = corpus.take(seen_rows), corpus.take(unseen_rows).texts
        model = train(seen)
        filters = [
            ours(model, model.header["validation"]["best_accuracy_threshold"]),
            fasttext(seen),
            train_character_svm(seen).decision_function,
        ]
        return np.column_stack([each(texts) for each in filters])

    held = out_of_fold(template_keys(corpus.texts), 3, seed, leads) >= 0
    return np.mean(held == corpus.spam[:, None], axis=0)


def evasion(folder: Path) -> None:
    sources = build.read_sources(folder)
    filters = starters(others(sources, "smishx"))
    smishing = sources["smishx"].take(kinds("smishx", sources["smishx"]) == "smishing caught")
    texts, random = smishing.texts * 5, Random(0)
    chat = sources["uci"].take(~sources["uci"].spam).texts
    variants = {"none": texts}
    for trick in disguises.TRICKS:
        variants[trick] = [disguises.disguise(text, trick, random) for text in texts]
    turkish = read_corpus([folder / "turkish.tsv"])
    fillers = {
        "words of English chat": chat,
        "words of Turkish chat": turkish.take(~turkish.spam).texts,
        **{f"random {name}": disguises.noise(name, random) for name in disguises.ALPHABETS},
    }
    for name, filler in fillers.items():
        variants[f"20 {name}"] = [disguises.pad(text, filler, random) for text in texts]
    for name in ("words of English chat", "random words"):
        interrupted = [disguises.interrupt(text, fillers[name], random) for text in texts]
        variants[f"20 {name}, before the link"] = interrupted
    codes = sources["codes"].texts
    variants["20 words of login codes"] = [disguises.pad(text, codes, random) for text in texts]
    rows = [
        [trick, *(f"{np.mean(each(changed) >= 0):.1%}" for each in filters.values())]
        for trick, changed in variants.items()
    ]
    show(["trick", *filters], rows)


def ablation(folder: Path) -> None:
    from sklearn.metrics import roc_auc_score

    sources = build.read_sources(folder)
    recipe, tuning = build.RECIPE, build.TUNING
    variants = {
        "the whole model": (recipe, tuning),
        "no evolution (the linear seed)": (recipe, replace(tuning, evolve=False)),
        "no HMM": (replace(recipe, method="de"), tuning),
        "no centroids": (replace(recipe, method="hmm"), tuning),
    }
    for group in GROUPS:
        used = build.GROUP_RATES.get(group, 1.0) > 0
        rates = build.GROUP_RATES | {group: 0.0 if used else 0.5}
        variants[f"{'no' if used else 'with'} {group}"] = recipe, replace(tuning, group_rates=rates)
    kind = np.concatenate([kinds(name, corpus) for name, corpus in sources.items()])
    spam = Corpus.join(sources.values()).spam
    smishing = sources["smishx"].take(kinds("smishx", sources["smishx"]) == "smishing caught")
    chat, random = sources["uci"].take(~sources["uci"].spam).texts, Random(0)
    padded = [disguises.pad(text, chat, random) for text in smishing.texts * 5]
    rows = []
    for variant, (recipe, tuning) in variants.items():
        filters = {
            name: ours(build.train_starter(others(sources, name), recipe=recipe, tuning=tuning))
            for name in sources
        }
        leads = np.concatenate([filters[name](sources[name].texts) for name in sources])
        rates = [leads[kind == what] for what in ("smishing caught", "codes and notices held")]
        rates.insert(1, filters["smishx"](padded))
        rates.append(leads[kind == "marketing held"])
        area = f"{roc_auc_score(spam, leads):.3f}"
        rows.append([variant, *(f"{np.mean(each >= 0):.1%}" for each in rates), area])
    show(["model", "smishing", "padded", "codes and notices", "marketing", "ROC area"], rows)


TABLES = {table.__name__: table for table in (unseen_sources, cross_validation, evasion, ablation)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.detection")
    parser.add_argument("folder", type=Path, help="holds the public corpora")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of: {', '.join(TABLES)}")
    options = parser.parse_args()
    for table in options.tables or TABLES:
        TABLES[table](options.folder)
