import pytest

from focus.text.questions import question_form

GERMAN = {
    "who": [
        "Wer war an der Tür?",
        "Mit wem spricht Anna?",
        "Wessen Hund bellt?",
        "Wen ruft er an?",
    ],
    "what": [
        "Was macht Anna?",
        "Worüber lacht Ben?",
        "Womit fährt er?",
        "Wenn es regnet, was tut er?",
    ],
    "which": ["In welcher Stadt lebt er?", "Was für ein Auto hat sie?", "Welches Thema fehlt?"],
    "when": ["Seit wann lernt sie?", "Um wie viel Uhr geht er?", "Wann am 4. Mai kommt er?"],
    "where": [
        "Wohin fährt Dr. Kern?",
        "Anna wohnt wo?",
        "Laut Text, woher kommt sie?",
        "wo wohnt anna",
    ],
    "why": ["Wieso weint er?", "Aus welchem Grund geht sie?", "Frage 1: Warum ist das so?"],
    "how": ["Wie viele Kinder hat er?", "Wie lange bleibt sie?", "Wieviel kostet das?"],
    "yes_no": ["Ist Anna so alt wie Ben?", "Weiß Ben, wo sie wohnt?", "Er kommt, oder?"],
    "alternative": ["Fährt er Bus oder Bahn?", "Was trinkt Anna: Tee oder Kaffee?"],
    "other": ["Nennen Sie zwei Gründe.", "Ergänze den Satz.", "Beschreibt das Haus.", ""],
}
ENGLISH = {
    "who": ["To whom did she write?", "Who said that, and why?"],
    "what": ["Interesting. What are the effects?", "When it rains, what does she do?"],
    "which": ["In which year did it end?"],
    "when": ["What time is it?", "When did she leave, roughly?"],
    "where": ["She lives where?", "Where in the U.S. does she live?"],
    "why": ["How come he left?", "For what reason did he go?", "Explain why the bulb is off."],
    "how": ["How many points did they score?", "Can you tell me how to make one?"],
    "yes_no": ["Was Anna at the door?", "Did the man who called leave?", "Is it so or not?"],
    "alternative": ["Is it red or blue?"],
    "other": ["Name two causes."],
}
CASES = [
    (language, question, form)
    for language, by_form in (("de", GERMAN), ("en", ENGLISH))
    for form, questions in by_form.items()
    for question in questions
]


@pytest.mark.parametrize(("language", "question", "form"), CASES)
def test_the_form_with_and_without_a_language(language, question, form):
    assert question_form(question, language) == question_form(question) == form


def test_other_languages_are_not_guessed_at():
    assert question_form("Où habite Anna ?", "fr") == "other"
