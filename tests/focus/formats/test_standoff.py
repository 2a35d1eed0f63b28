"""brat and WebAnno TSV."""

import pytest

import focus
from focus import InputError
from tests.focus.formats.examples import MARKS, example, marked, read, save, webanno, words


def brat(folder, text, ann, name="doc"):
    save(folder / f"{name}.txt", text)
    save(folder / f"{name}.ann", ann)
    return folder


def test_both_fragments_are_marked_and_other_lines_pass(tmp_path):
    ann = (
        "T1\tFocus 0 5;12 17\tHeute Peter\nT2\tTopic 6 11\tkommt\nR1\tAbout Arg1:T1 Arg2:T2\n"
        "E1\tFocus:T1\nA1\tAnswerType E1 Entity\nA2\tUnsure T1\n#1\tAnnotatorNotes T1\tschwer\n"
    )
    corpus, said = read(brat(tmp_path / "anna", "Heute kommt Peter an.", ann))
    assert marked(corpus) == [{"anna": "Heute Peter"}]
    assert (corpus[0].id, corpus[0].answer_type) == ("doc", "Entity")
    assert "2 lines with a relation or a note, 1 span with another label ('Topic'" in said


@pytest.mark.parametrize(
    "form",
    ["T1\tQuestionForm 3 12\tKommt er?\nA1\tForm T1 Yes/No\n", "T1\tYesNo 3 8\tKommt\n"],
)
def test_a_question_and_its_answers_share_a_document(tmp_path, form):
    text = "Q: Kommt er?\nTA: Ja, gleich.\nSA: Wer kommt?\n\nQ: Wann?\nSA: Morgen\n"
    corpus, _ = read(brat(tmp_path / "e1", text, form + "T2\tFocus 17 19\tJa\n"))
    assert [(s.id, s.question, s.question_form, s.text) for s in corpus] == [
        ("doc/1", "Kommt er?", "yes_no", "Ja, gleich."),
        ("doc/2", "Kommt er?", "yes_no", "Wer kommt?"),
        ("doc/3", "Wann?", None, "Morgen"),
    ]
    assert marked(corpus) == [{"e1": "Ja"}, {"e1": ""}, {"e1": ""}]


def test_an_unsure_answer_is_not_taken_for_a_question(tmp_path):
    text = "Wo wohnt Anna?\nIn Bonn?\nIn Köln.\nWer kommt?\nBen.\n"
    corpus, _ = read(brat(tmp_path, text, ""))
    assert [sentence.question for sentence in corpus] == [*["Wo wohnt Anna?"] * 2, "Wer kommt?"]


def test_a_folder_called_gold_is_gold_and_a_missing_document_no_vote(tmp_path):
    brat(tmp_path / "Gold", "in Köln", "T1\tFocus 3 7\tKöln\n")
    brat(tmp_path / "anna", "in Köln", "")
    brat(tmp_path / "ben", "in Bonn", "T1\tFocus 0 2\tin\n", name="other")
    brat(tmp_path, "in Köln", "")
    corpus, _ = read(tmp_path)
    assert marked(corpus) == [{"anna": ""}, {"ben": "in"}]
    assert words(corpus[0], corpus[0].gold) == "Köln"


def test_copies_of_one_text_side_by_side_are_annotators(tmp_path):
    brat(tmp_path, "in Köln", "T1\tFocus 3 7\tKöln\n", name="anna")
    brat(tmp_path, "in Köln", "T1\tFocus 0 2\tin\n", name="ben")
    assert marked(read(tmp_path)[0]) == [{"anna": "Köln", "ben": "in"}]


@pytest.mark.parametrize(
    ("ann", "message"),
    [
        ("\nT1\tFocus 3 70\tBonn\n", r"anna/doc.ann: line 2: the span from 3 to 70"),
        ("T1\tFocus 0 4\tBonn\n", "says 'Bonn', but at its offsets the text has 'in K'"),
        ("T1\tFocus drei\n", "line 1: expected an id, a label"),
    ],
)
def test_a_bad_ann_file_gets_its_place_and_cause(tmp_path, ann, message):
    brat(tmp_path / "anna", "in Köln", ann)
    with pytest.raises(InputError, match=message):
        focus.read(tmp_path)


def test_copies_that_differ_are_refused(tmp_path):
    brat(tmp_path / "anna", "in Köln", "")
    brat(tmp_path / "ben", "in Bonn", "")
    with pytest.raises(InputError, match=r"ben/doc\.ann: .* both 'in Köln' and 'in Bonn'"):
        focus.read(tmp_path)


def test_a_focus_layer_keeps_its_answer_type(tmp_path):
    rows = ["😀\t_\t_", "in\tIN\tLocation[1]", "Köln\tNE\tLocation[1]", "da\tADV\t_"]
    layers = "de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue\n"
    layers += "#T_SP=webanno.custom.Focus|AnswerType"
    corpus, _ = read(save(tmp_path / "anna.tsv", webanno(rows, layer=layers)))
    assert (marked(corpus), corpus[0].answer_type) == ([{"anna": "in Köln"}], "Location")


def test_stacked_spans_and_parts_of_tokens(tmp_path):
    text = webanno(["😀\t_", "Donaudampfer\t_", "fährt\tA[1]|B[2]", "abends\t_"])
    text = text.replace("1-3\t", "1-2.1\t13-15\ter\tA[1]\t\n1-3\t") + "1-4.1\t22-26\taben\tB[2]\t\n"
    path = save(tmp_path / "anna.tsv", text)
    assert marked(read(path, labels="A")[0]) == [{"anna": "fährt"}]
    assert marked(read(path, labels="B")[0]) == [{"anna": "fährt abends"}]


@pytest.mark.parametrize("layout", ["annotation/{doc}.txt/{name}.tsv", "{name}/{doc}.tsv"])
def test_annotators_are_found_in_either_layout_of_folders(tmp_path, layout):
    for name, tag in (("anna", "Focus"), ("ben", "_"), ("CURATION_USER", "Focus")):
        for doc in ("Köln", "Bonn"):
            save(tmp_path / layout.format(doc=doc, name=name), webanno(["in\t_", f"{doc}\t{tag}"]))
    corpus, _ = read(tmp_path)
    assert marked(corpus) == [{"anna": "Bonn", "ben": ""}, {"anna": "Köln", "ben": ""}]
    assert [(sentence.id, sentence.gold) for sentence in corpus] == [
        ("Bonn", [0, 1]),
        ("Köln", [0, 1]),
    ]


def test_a_short_webanno_row_gets_its_line(tmp_path):
    folder = example(tmp_path, "inception")
    save(folder / "ben.tsv", MARKS["inception"]["ben.tsv"].replace("Wo\t_\t", "Wo"))
    with pytest.raises(
        InputError, match=r"ben\.tsv: line 6: expected a token's row with 4 columns"
    ):
        focus.read(folder)


def test_a_plain_list_of_questions_and_answers_starts_a_campaign(tmp_path):
    text = "Lesetext: Anna lebt am Rhein.\nFrage: Wo wohnt Anna?\nAntwort: In Köln.\nAm Rhein.\n"
    corpus, _ = read(save(tmp_path / "list.txt", text))
    assert [(s.id, s.text, s.question, s.reading, s.marks) for s in corpus] == [
        ("1", "In Köln.", "Wo wohnt Anna?", "Anna lebt am Rhein.", {}),
        ("2", "Am Rhein.", "Wo wohnt Anna?", "Anna lebt am Rhein.", {}),
    ]
