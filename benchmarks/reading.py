"""Time and memory of each reader, at the paper's size and at ten times that.

    python -m benchmarks.reading WORK_FOLDER [FORMAT ...]

The files are made up, written to the folder, and kept there for the next run.
"""

import gc
import json
import random
import subprocess
import sys
import warnings
from functools import cache
from pathlib import Path

import focus
from focus.formats.sheets.tables import write_table
from focus.text.alignment import marks_to_spans
from focus.text.brackets import with_brackets

SENTENCES, TOKENS, VOTES = 5_600, 15, 11
QUESTION = "Wo wohnt Anna?"

# A fresh process, whose imports and tokenizer are loaded before the clock starts.
TIMED = """
import gc, sys, time, warnings
import focus, focus.formats.table_kinds, focus.formats.brat, focus.formats.webanno, openpyxl
from focus.text.tokens import tokenize
tokenize("Anna")
warnings.simplefilter("ignore")
gc.set_threshold(1_000_000)  # as the command does
start = time.process_time()
votes = sum(len(sentence.marks) for sentence in focus.read(sys.argv[1]))
seconds = time.process_time() - start
# getrusage would count the parent's memory too.
print(seconds, open("/proc/self/status").read().split("VmHWM:")[1].split()[0], votes)
"""


@cache
def made_up(size):
    return focus.Corpus(sentences(size))


def sentences(size):
    chance = random.Random(0)
    words = [
        "".join(chance.choices("abdefgiklmnorstuö", k=chance.randint(3, 9))) for _ in range(3000)
    ]
    for number in range(size):
        tokens = chance.choices(words, k=TOKENS)
        runs = (sorted(chance.sample(range(TOKENS + 1), 2)) for _ in range(VOTES))
        marks = {
            f"a{index}": [int(first <= at < stop) for at in range(TOKENS)]
            for index, (first, stop) in enumerate(runs)
        }
        yield focus.Sentence(id=f"s{number}", question=QUESTION, tokens=tokens, marks=marks)


def votes(corpus):
    """Each vote as its sentence's id, its annotator, the text and its one span."""
    for sentence in corpus:
        text, offsets = sentence.surface()
        for name, marks in sentence.marks.items():
            yield sentence.id, name, text, marks_to_spans(marks, offsets)[0]


def label(text, span):
    return {"start": span[0], "end": span[1], "text": text[slice(*span)], "labels": ["Focus"]}


def label_studio(corpus, path):
    tasks = {}
    for id, name, text, span in votes(corpus):
        data = {"question": QUESTION, "answer": text}
        task = tasks.setdefault(id, {"id": len(tasks), "data": data, "annotations": []})
        region = {"from_name": "focus", "to_name": "answer", "type": "labels"}
        result = [region | {"value": label(text, span)}]
        task["annotations"].append({"completed_by": name, "result": result})
    path.write_text(json.dumps(list(tasks.values())))


def table(header, row):
    def write(corpus, path):
        rows = (row(number, *vote) for number, vote in enumerate(votes(corpus), 1))
        write_table(path, header.split(), rows)

    return write


def entities(span):
    found = [{"startOffset": span[0], "endOffset": span[1], "label": "focus"}]
    return json.dumps([{"focus": {"entities": found}}])


def brat(corpus, folder):
    """Twenty answers a document."""
    for start in range(0, len(corpus), 20):
        texts, lines = {}, {}
        for _, name, text, (first, stop) in votes(corpus[start : start + 20]):
            above = texts.get(name, f"Q: {QUESTION}\n")
            texts[name] = f"{above}{text}\n"
            line = f"Focus {len(above) + first} {len(above) + stop}\t{text[first:stop]}\n"
            lines.setdefault(name, []).append(f"T{len(above)}\t{line}")
        for name, text in texts.items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            (folder / name / f"{start}.txt").write_bytes(text.encode())
            (folder / name / f"{start}.ann").write_bytes("".join(lines[name]).encode())


def webanno(corpus, folder):
    folder.mkdir()
    for name in corpus[0].marks:
        with (folder / f"{name}.tsv").open("w", encoding="utf-8") as stream:
            stream.write("#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Span|value\n\n")
            base = 0
            for number, sentence in enumerate(corpus, 1):
                text, offsets = sentence.surface()
                stream.write(f"\n#Text={text}\n")
                for at, (start, end) in enumerate(offsets):
                    tag = f"Focus[{number}]" if sentence.marks[name][at] else "_"
                    place = f"{number}-{at + 1}\t{base + start}-{base + end}"
                    stream.write(f"{place}\t{text[start:end]}\t{tag}\t\n")
                base += len(text) + 1


WRITERS = {
    "marks.jsonl": focus.write,
    "label-studio.json": label_studio,
    "label-studio.csv": table(
        "annotation_id annotator id question answer focus",
        lambda n, id, who, text, span: [
            n,
            who,
            id,
            QUESTION,
            text,
            json.dumps([label(text, span)]),
        ],
    ),
    "crowdflower.csv": table(
        "_unit_id _id _worker_id question answer focus",
        lambda n, id, who, text, span: [id, n, who, QUESTION, text, text[slice(*span)]],
    ),
    "mturk.csv": table(
        "HITId WorkerId Input.question Input.answer Answer.taskAnswers",
        lambda _, id, who, text, span: [id, who, QUESTION, text, entities(span)],
    ),
    "votes.csv": table(
        "id annotator question answer",
        lambda _, id, who, text, span: [id, who, QUESTION, with_brackets(text, [span])],
    ),
    "sentences.csv": focus.write,
    "tokens.csv": lambda corpus, path: focus.write(corpus, path, format="tokens"),
    "columns.conll": focus.write,
    "brat": brat,
    "webanno": webanno,
    "sentences.xlsx": focus.write,
    "docs.spacy": focus.write,
}


def measure(folder, name, size):
    path = folder / str(size) / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        WRITERS[name](made_up(size), path)
    command = [sys.executable, "-c", TIMED, path]
    seconds, kibibytes, count = subprocess.check_output(command, text=True).split()
    if int(count) != size * VOTES:
        raise SystemExit(f"{path}: read {count} votes, and not {size * VOTES}")
    return float(seconds), int(kibibytes) / 1024


def main(folder, *names):
    gc.set_threshold(1_000_000)
    warnings.simplefilter("ignore", focus.FocusWarning)
    print(
        "| file | paper's size, s | ten times, s | ratio | ten times, MiB |\n|---|---|---|---|---|"
    )
    for name in names or WRITERS:
        small, _ = measure(Path(folder), name, SENTENCES)
        large, memory = measure(Path(folder), name, 10 * SENTENCES)
        print(
            f"| {name} | {small:.2f} | {large:.1f} | {large / small:.1f} | {memory:,.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
