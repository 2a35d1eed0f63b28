"""spaCy's DocBin: a Doc for each sentence, with a span group for each annotator."""

import zlib
from bisect import bisect_left
from typing import Any

from focus._util.errors import InputError, counted, listed, located, quoted, warn
from focus._util.files import AnyPath, check_size, writing_bytes
from focus.data.corpus import Corpus
from focus.data.documents import join_documents
from focus.data.sentence import NOT_ANSWERED, Marks, Sentence
from focus.data.spans import spans_of
from focus.formats.collector import Collector
from focus.formats.fields import fields_of, parsed_fields
from focus.formats.labels import means_not_answered
from focus.formats.layers import GOLD, layer_named, layers_of, short_name, training_marks
from focus.formats.source import Source
from focus.formats.spans import tidy_label
from focus.formats.values import as_id

# Where spaCy's span categorizer looks for its training data.
_TRAINING = "sc"
_KEY = "focuscrowd"


def write_docbin(corpus: Corpus, path: AnyPath) -> None:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    vocabulary = Vocab()
    docs = DocBin(attrs=["ENT_IOB", "ENT_TYPE"], store_user_data=True)
    whole = join_documents(corpus)
    best = training_marks(whole)
    unlabelled = [sentence.id for sentence in whole if best and sentence.id not in best]
    # spaCy trains on a Doc without the group as on one that has no spans.
    dropped = set(unlabelled) if corpus.has_results else set()
    overlapping = 0
    for sentence in (sentence for sentence in whole if sentence.id not in dropped):
        with located(f"sentence {quoted(sentence.id)}"):
            is_exact = bool(corpus.labels) or sentence.id not in corpus.positions
            doc = _doc(sentence, best.get(sentence.id), vocabulary, is_exact=is_exact)
        overlapping += len(doc.spans.get(_TRAINING, ())) - len(doc.ents)
        docs.add(doc)
    with writing_bytes(path) as stream:
        stream.write(docs.to_bytes())
    if unlabelled:
        which = f"{counted(len(unlabelled), 'sentence')} with neither a consensus nor gold"
        fate = "left out" if dropped else "kept for their votes; do not train on this file"
        warn(f"{path}: {which} ({listed(unlabelled)}): {fate}")
    if overlapping:
        count = counted(overlapping, "span")
        warn(f"{path}: doc.ents lacks {count} that longer ones overlap; doc.spans has them all")


def _doc(sentence: Sentence, best: Marks | None, vocabulary: Any, *, is_exact: bool) -> Any:
    """With `is_exact`, further white space becomes tokens, so that offsets stay as they are."""
    from spacy.tokens import Doc, Span
    from spacy.util import filter_spans

    if "" in sentence.tokens:
        raise InputError("spaCy cannot hold an empty token")
    words, spaces, positions = _words(sentence, is_exact=is_exact)
    doc = Doc(vocabulary, words, spaces)
    doc.user_data[_KEY] = {"version": 1, "id": sentence.id, "text": sentence.text}
    doc.user_data[_KEY] |= fields_of(sentence)
    if len(words) > len(positions):
        gaps = sorted(set(range(len(words))).difference(positions))
        doc.user_data[_KEY] |= {"version": 2, "gaps": gaps}

    def spans(marks: Marks) -> list[Span]:
        if marks == NOT_ANSWERED:
            return [Span(doc, 0, len(doc), "NotAnswered")]
        return [
            Span(doc, positions[a], positions[b - 1] + 1, label) for a, b, label in spans_of(marks)
        ]

    for layer, marks in layers_of(sentence).items():
        doc.spans[layer if short_name(layer) == _TRAINING else short_name(layer)] = spans(marks)
    if best is not None:
        doc.spans[_TRAINING] = spans(sentence.per_token(best))
        doc.set_ents(filter_spans(doc.spans[_TRAINING]))
    return doc


def _words(sentence: Sentence, *, is_exact: bool) -> tuple[list[str], list[bool], list[int]]:
    """The Doc's words, whether a space follows each, and where the sentence's tokens are."""
    text, offsets = sentence.surface()
    words, spaces, positions, written = [], [], [], 0
    for start, end in [*offsets, (len(text), len(text))]:
        if is_exact and start > written:
            words.append(text[written:start])
            spaces.append(False)
        if start < end:
            following = text[end : end + 1]
            positions.append(len(words))
            words.append(text[start:end])
            spaces.append(following == " " if is_exact else following.isspace())
            written = end + spaces[-1]
    return words, spaces, positions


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
    gaps = described.get("gaps")
    gaps = {at for at in gaps if isinstance(at, int)} if isinstance(gaps, tuple) else set()
    kept = [token for token in doc if token.i not in gaps and (ours or not token.is_space)]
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
