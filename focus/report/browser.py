"""The sentence browser. Its data is JSON in the page, of which the script draws a few rows."""

from collections import defaultdict
from itertools import count, pairwise

import numpy as np

from focus._util.arrays import Bools, defined
from focus.data.sentence import NOT_ANSWERED
from focus.evaluation.result import Evaluation
from focus.report.blocks import Html
from focus.report.figures import form_label
from focus.report.page import templates
from focus.text.questions import in_usual_order


def sentence_browser(result: Evaluation) -> Html:
    consensus, agreement = result.sentences.consensus, result.sentences.agreement
    corpus = consensus.corpus
    starts = corpus.token_starts.tolist()
    focus, gold = _digits(consensus.focus), _digits(corpus.gold)
    marking = consensus.votes.focus_counts.tolist()
    questions: dict[str, int] = defaultdict(count().__next__)
    tokens = [slice(start, stop) for start, stop in pairwise(starts)]
    # One list for each field keeps the page small; browser.js names them as they are named here.
    columns = {
        "id": [sentence.id for sentence in corpus],
        "question": [questions[sentence.question or ""] for sentence in corpus],
        "form": [form_label(sentence.form) for sentence in corpus],
        "tokens": [sentence.tokens for sentence in corpus],
        "marking": [marking[part] for part in tokens],
        "focus": [focus[part] for part in tokens],
        "gold": [
            gold[part] if has else None for part, has in zip(tokens, corpus.has_gold, strict=True)
        ],
        "goldUnanswered": [int(sentence.gold == NOT_ANSWERED) for sentence in corpus],
        "test": corpus.is_test.astype(int).tolist(),
        "votes": consensus.votes.per_sentence.tolist(),
        "unanswered": consensus.votes.not_answered_counts.tolist(),
        "cost": [defined(cost) for cost in consensus.cost],
        "agreement": [defined(share) for share in agreement.round(4)],
    }
    data = {"columns": columns, "questions": list(questions)}
    template = templates().get_template("browser.html")
    forms = [form_label(form) for form in in_usual_order(sentence.form for sentence in corpus)]
    return Html(template.render(data=data, forms=forms, has_gold=corpus.has_gold.any()))


def _digits(marks: Bools) -> str:
    return (marks.astype(np.uint8) + ord("0")).tobytes().decode()
