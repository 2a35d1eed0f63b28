"""Time and memory of each reader, at the paper's size and at ten times that.

    python -m benchmarks.reading WORK_FOLDER [FILE ...] [--sentences N]

The files are made up, written to the folder, and kept there for the next run.
"""

import argparse
import csv
import gc
import json
import random
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

import focus
from focus import Corpus, Sentence

SENTENCES, TOKENS, VOTES = 5_600, 15, 11
QUESTION = "Wo wohnt Anna?"
Span = tuple[int, int]
Writer = Callable[[Corpus, Path], object]

# Run in a fresh process. Reading a small file of the same format first loads all that it needs.
TIMED = """
import gc, sys, time, warnings
import focus
warnings.simplefilter("ignore")
focus.read(sys.argv[2])
gc.set_threshold(1_000_000)  # as the command does
start = time.process_time()
votes = sum(len(sentence.marks) for sentence in focus.read(sys.argv[1]))
seconds = time.process_time() - start
# getrusage would count the parent's memory too.
print(seconds, open("/proc/self/status").read().split("VmHWM:")[1].split()[0], votes)
"""


@cache
def made_up(size: int) -> Corpus:
    return focus.Corpus(sentences(size))


def sentences(size: int) -> Iterator[Sentence]:
    rng = random.Random(0)
    words = ["".join(rng.choices("abdefgiklmnorstuö", k=rng.randint(3, 9))) for _ in range(3000)]
    for number in range(size):
        tokens = rng.choices(words, k=TOKENS)
        runs = (sorted(rng.sample(range(TOKENS + 1), 2)) for _ in range(VOTES))
        marks: dict[str, Any] = {
            f"a{index}": [int(first <= at < stop) for at in range(TOKENS)]
            for index, (first, stop) in enumerate(runs)
        }
        yield focus.Sentence(id=f"s{number}", question=QUESTION, tokens=tokens, marks=marks)


def votes(corpus: Corpus) -> Iterator[tuple[str, str, str, Span]]:
    """Each vote as its sentence's id, its annotator, the text and its one span."""
    for sentence in corpus:
        text, offsets = sentence.surface()
        for name, marks in sentence.marks.items():
            marked = list(compress(offsets, marks))
            yield sentence.id, name, text, (marked[0][0], marked[-1][1])


def label(text: str, span: Span) -> dict[str, object]:
    return {"start": span[0], "end": span[1], "text": text[slice(*span)], "labels": ["Focus"]}


def label_studio(corpus: Corpus, path: Path) -> None:
    tasks: dict[str, dict[str, Any]] = {}
    for id, name, text, span in votes(corpus):
        data = {"question": QUESTION, "answer": text}
        task = tasks.setdefault(id, {"id": len(tasks), "data": data, "annotations": []})
        region = {"from_name": "focus", "to_name": "answer", "type": "labels"}
        result = [region | {"value": label(text, span)}]
        task["annotations"].append({"completed_by": name, "result": result})
    path.write_text(json.dumps(list(tasks.values())))


def table(header: str, row: Callable[[int, str, str, str, Span], list[object]]) -> Writer:
    def write(corpus: Corpus, path: Path) -> None:
        rows = (row(number, *vote) for number, vote in enumerate(votes(corpus), 1))
        with path.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([header.split(), *rows])

    return write


def in_brackets(text: str, span: Span) -> str:
    return f"{text[: span[0]]}[{text[slice(*span)]}]{text[span[1] :]}"


def entities(span: Span) -> str:
    found = [{"startOffset": span[0], "endOffset": span[1], "label": "focus"}]
    return json.dumps([{"focus": {"entities": found}}])


def brat(corpus: Corpus, folder: Path) -> None:
    """Twenty answers per document."""
    for start in range(0, len(corpus), 20):
        texts: dict[str, str] = {}
        lines: dict[str, list[str]] = {}
        for _, name, text, (first, stop) in votes(corpus[start : start + 20]):
            above = texts.get(name, f"Q: {QUESTION}\n")
            texts[name] = f"{above}{text}\n"
            line = f"Focus {len(above) + first} {len(above) + stop}\t{text[first:stop]}\n"
            lines.setdefault(name, []).append(f"T{len(above)}\t{line}")
        for name, text in texts.items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            (folder / name / f"{start}.txt").write_bytes(text.encode())
            (folder / name / f"{start}.ann").write_bytes("".join(lines[name]).encode())


def webanno(corpus: Corpus, folder: Path) -> None:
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


def span_records(corpus: Corpus, folder: Path) -> None:
    """A file per annotator, as doccano exports them."""
    lines: dict[str, list[str]] = {}
    for id, name, text, span in votes(corpus):
        record = {"id": id, "text": text, "label": [[*span, "ABC"[span[0] % 3]]]}
        lines.setdefault(name, []).append(json.dumps(record) + "\n")
    folder.mkdir()
    for name, own in lines.items():
        (folder / f"{name}.jsonl").write_text("".join(own))


def ratings(corpus: Corpus, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["utterance", "position", "word", "listener", "prominent"])
        for sentence in corpus:
            for name, marks in sentence.marks.items():
                words = enumerate(zip(sentence.tokens, marks, strict=True))
                writer.writerows([sentence.id, at, word, name, mark] for at, (word, mark) in words)


WRITERS: dict[str, Writer] = {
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
        lambda _, id, who, text, span: [id, who, QUESTION, in_brackets(text, span)],
    ),
    "spans.csv": table(
        "id annotator text start end label",
        lambda _, id, who, text, span: [id, who, text, *span, "Focus"],
    ),
    "doccano": span_records,
    "ratings.csv": ratings,
    "sentences.csv": focus.write,
    "tokens.csv": lambda corpus, path: focus.write(corpus, path, format="tokens"),
    "columns.conll": focus.write,
    "brat": brat,
    "webanno": webanno,
    "sentences.xlsx": focus.write,
    "docs.spacy": focus.write,
}


def written(folder: Path, name: str, size: int) -> Path:
    path = folder / str(size) / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        WRITERS[name](made_up(size), path)
    return path


def measure(folder: Path, name: str, size: int) -> tuple[float, float]:
    """CPU seconds, and the peak memory in MiB."""
    path = written(folder, name, size)
    command = [sys.executable, "-c", TIMED, str(path), str(written(folder, name, 20))]
    seconds, kibibytes, count = subprocess.check_output(command, text=True).split()
    if int(count) != size * VOTES:
        raise SystemExit(f"{path}: read {count} votes, and not {size * VOTES}")
    return float(seconds), int(kibibytes) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", nargs="*", help=f"by default all of {', '.join(WRITERS)}")
    parser.add_argument("--sentences", type=int, default=SENTENCES, help="the smaller size")
    arguments = parser.parse_args()
    size = arguments.sentences
    gc.set_threshold(1_000_000)
    warnings.simplefilter("ignore", focus.FocusWarning)
    print(f"| file | {size:,} sentences, s | {10 * size:,} sentences, s | ratio | MiB |")
    print("|---|---|---|---|---|")
    for name in arguments.files or WRITERS:
        small, _ = measure(arguments.folder, name, size)
        large, memory = measure(arguments.folder, name, 10 * size)
        row = f"| {name} | {small:.2f} | {large:.1f} | {large / small:.1f} | {memory:,.0f} |"
        print(row, flush=True)


if __name__ == "__main__":
    main()
