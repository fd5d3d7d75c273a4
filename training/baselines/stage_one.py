"""Stage one of Smart To-Do: ranks sentences by the inner product of their vector with a query's."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np

from nlp.arrays import Floats
from nlp.passage import earlier_sentences
from nlp.select import QUERY_WORDS, candidates
from nlp.sentences import without_links
from training.baselines.measure import Result, Score, measure_ranking
from training.baselines.study import DIMENSIONS, Case, Study
from training.baselines.words import content_lemmas

type Embed = Callable[[list[str]], Floats]


def rank(case: Case, embed: Embed) -> list[str]:
    others = [other.text for other in candidates(case.mail, case.sentence)]
    both_mails = without_links(" ".join([*case.item.sentences, *earlier_sentences(case.mail.earlier)]))
    frequent = [word for word, _ in Counter(content_lemmas(both_mails)).most_common(QUERY_WORDS)]
    query = " ".join([case.sentence, case.mail.subject, *frequent])
    vectors = embed([without_links(text) for text in (query, *others)])
    return [others[at] for at in np.argsort(-vectors[1:] @ vectors[0], kind="stable")]


def measure_vectors(study: Study, method: str, embed: Embed) -> Score:
    return measure_ranking(study, method, lambda some: [rank(case, embed) for case in some])


def binary(texts: list[str]) -> Floats:
    bags = [set(content_lemmas(text)) for text in texts]
    words = sorted(set().union(*bags))
    return np.array([[word in bag for word in words] for bag in bags], dtype=np.float32)


def pooled(vectors: Any, pooling: Literal["mean", "max"], texts: list[str]) -> Floats:
    words = ([vectors.get_word_vector(word) for word in content_lemmas(text)] for text in texts)
    return np.stack([getattr(np, pooling)(some or [np.zeros(DIMENSIONS)], axis=0) for some in words], dtype=np.float32)


def word_vectors(study: Study) -> Result:
    methods: dict[str, Embed] = {
        "binary term frequency": binary,
        "fastText, mean-pooled": partial(pooled, study.vectors, "mean"),
        "fastText, max-pooled": partial(pooled, study.vectors, "max"),
    }
    return Result([measure_vectors(study, method, embed) for method, embed in methods.items()])
