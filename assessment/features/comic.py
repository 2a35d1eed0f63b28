"""CoMiC's features."""

from collections import Counter

from assessment.align.matching import align_chunks, align_triples, align_words
from assessment.align.parsing import ParsedAnswer
from assessment.choices import Filter
from assessment.features.table import share
from focus.text.givenness import Kind


def comic_features(parsed: ParsedAnswer, word_filter: Filter) -> dict[str, float]:
    """The thirteen features of Meurers, Ziai, Ott and Kopp (2011), in their order."""
    _, pair = parsed.closest(word_filter)
    links = align_words(pair)
    chunks, triples = align_chunks(pair, links), align_triples(pair, links)
    keywords = pair.target.is_keyword & pair.in_target
    kinds = Counter(link.kind for link in links)
    return {
        "keywords": share(sum(keywords[link.target] for link in links), keywords.sum()),
        "target_tokens": share(len(links), pair.in_target.sum()),
        "answer_tokens": share(len(links), pair.in_answer.sum()),
        "target_chunks": share(chunks.aligned, chunks.in_target),
        "answer_chunks": share(chunks.aligned, chunks.in_answer),
        "target_triples": share(triples.aligned, triples.in_target),
        "answer_triples": share(triples.aligned, triples.in_answer),
        "identity": share(kinds[Kind.IDENTITY] + kinds[Kind.SPELLING], len(links)),
        "similarity": share(kinds[Kind.SIMILARITY], len(links)),
        "type": share(kinds[Kind.TYPE], len(links)),
        "lemma": share(kinds[Kind.LEMMA], len(links)),
        "synonym": share(kinds[Kind.SYNONYM], len(links)),
        "variety": len({Kind.IDENTITY if kind is Kind.SPELLING else kind for kind in kinds}),
    }
