"""What a saved tagger holds."""

import msgspec

from focus.data.corpus import Corpus
from focus.data.sentence import Sentence
from focus.models.model_file import digest, require
from focus.models.pretrained.checkpoint import Record
from focus.tagger.model import Model

KIND = "tagger"


class Tuned(msgspec.Struct, frozen=True):
    record: Record
    labels: list[str]  # none for plain marks
    share: float  # its weight in the mean with the lexical model


class Learned(msgspec.Struct, frozen=True):
    language: str | None
    threshold: float
    sentences: list[str]  # digests, to tell later what training has seen
    model: Model | None
    tuned: Tuned | None = None  # since format version 3

    def __post_init__(self) -> None:
        require(self.model or self.tuned, "it has no model")

    @classmethod
    def of(
        cls, corpus: Corpus, threshold: float, model: Model | None, tuned: Tuned | None = None
    ) -> "Learned":
        languages = {sentence.language for sentence in corpus}
        language = languages.pop() if len(languages) == 1 else None
        return cls(language, threshold, sorted(map(sentence_digest, corpus)), model, tuned)


def sentence_digest(sentence: Sentence) -> str:
    return digest(sentence.question or "", *sentence.tokens)
