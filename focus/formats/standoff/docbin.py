"""spaCy's DocBin: a Doc for each sentence, with a span group for each annotator."""

import zlib
from bisect import bisect_left
from typing import Any

from focus._util.errors import InputError, located, quoted
from focus._util.files import AnyPath, check_size, writing_bytes
from focus.data.corpus import Corpus
from focus.data.sentence import NOT_ANSWERED, Marks, Sentence
from focus.formats.collector import Collector
from focus.formats.fields import fields_of, parsed_fields
from focus.formats.labels import means_not_answered
from focus.formats.layers import CONSENSUS, GOLD, layer_named, layers_of, short_name
from focus.formats.source import Source
from focus.formats.spans import tidy_label
from focus.formats.values import as_id
from focus.text.alignment import marked_runs

# Where spaCy's span categorizer looks for its training data.
_TRAINING = "sc"
_KEY = "focuscrowd"


def write_docbin(corpus: Corpus, path: AnyPath) -> None:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    vocabulary = Vocab()
    docs = DocBin(attrs=["ENT_IOB", "ENT_TYPE"], store_user_data=True)
    for sentence in corpus:
        with located(f"sentence {quoted(sentence.id)}"):
            docs.add(_doc(sentence, vocabulary))
    with writing_bytes(path) as stream:
        stream.write(docs.to_bytes())


def _doc(sentence: Sentence, vocabulary: Any) -> Any:
    from spacy.tokens import Doc, Span

    if "" in sentence.tokens:
        raise InputError("spaCy cannot hold an empty token")
    text, offsets = sentence.surface()
    doc = Doc(vocabulary, sentence.tokens, [text[end : end + 1].isspace() for _, end in offsets])
    doc.user_data[_KEY] = {"version": 1, "id": sentence.id, "text": sentence.text}
    doc.user_data[_KEY] |= fields_of(sentence)

    def spans(marks: Marks) -> list[Span]:
        if marks == NOT_ANSWERED:
            return [Span(doc, 0, len(doc), "NotAnswered")]
        return [Span(doc, first, stop, "Focus") for first, stop in marked_runs(marks)]

    layers = layers_of(sentence)
    for layer, marks in layers.items():
        doc.spans[layer if short_name(layer) == _TRAINING else short_name(layer)] = spans(marks)
    if (best := layers.get(CONSENSUS, layers.get(GOLD))) is not None:
        doc.spans[_TRAINING] = spans(sentence.per_token(best))
        doc.set_ents(spans(sentence.per_token(best)))
    return doc


def read_docbin(source: Source, collector: Collector) -> None:
    docs = _docs(source.buffer.read())
    collector.is_ours = all(_KEY in doc.user_data for doc in docs)
    for number, doc in enumerate(docs, 1):
        with collector.record("document", f"document {number}"):
            _add(doc, str(number), collector)


def _docs(packed: bytes) -> list[Any]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        unpacker, size = zlib.decompressobj(), 0
        for start in range(0, len(packed), 2**14):
            size += len(unpacker.decompress(packed[start : start + 2**14]))
            check_size(size, len(packed))
        return list(DocBin(store_user_data=True).from_bytes(packed).get_docs(Vocab()))
    except InputError:
        raise
    except Exception as error:  # spaCy has no error of its own for a damaged file
        raise InputError(f"this is not a readable spaCy DocBin ({quoted(str(error))})") from None


def _groups(doc: Any) -> dict[str, list[Any]]:
    """Our files repeat one group for training. In others, that group or the entities are gold."""
    groups = {layer_named(name): list(doc.spans[name]) for name in doc.spans if name != _TRAINING}
    if _KEY not in doc.user_data and (_TRAINING in doc.spans or doc.has_annotation("ENT_IOB")):
        groups.setdefault(GOLD, list(doc.spans.get(_TRAINING, doc.ents)))
    return groups


def _add(doc: Any, number: str, collector: Collector) -> None:
    ours = doc.user_data.get(_KEY)
    described = ours if isinstance(ours, dict) else {"id": number, "text": doc.text}
    kept = [token for token in doc if ours or not token.is_space]
    if not kept:
        collector.leave_out("empty document")
        return
    id, text = as_id(described.get("id"), "the id"), str(described.get("text") or "")
    draft = collector.sentence(id, text, [token.text for token in kept], **parsed_fields(described))
    positions = [token.i for token in kept]
    groups = _groups(doc)
    if not ours and list(groups) == [GOLD] and GOLD not in doc.spans:
        collector.unnamed.add(GOLD)
    for layer, spans in groups.items():
        runs = (
            (bisect_left(positions, s.start), bisect_left(positions, s.end), s.label_)
            for s in spans
        )
        marks = draft.passage.over_tokens(
            (a, b, tidy_label(label)) for a, b, label in runs if a < b
        )
        unanswered = any(means_not_answered(span.label_) for span in spans)
        collector.add(draft, layer, NOT_ANSWERED if unanswered else marks)
