"""Taggers saved in each version of the format must keep giving the results that they gave."""

import gzip
from pathlib import Path

import pytest

import focus

HERE = Path(__file__).parent
NEW = focus.Corpus(
    [focus.Sentence(id="1", question="Where does Flo live?", tokens=["Flo", "lives", "in", "Cork"])]
)


@pytest.mark.parametrize(
    ("version", "expected"), [(1, [0.118, 0.072, 0.874, 0.85]), (2, [0.116, 0.112, 0.898, 0.862])]
)
def test_a_stored_tagger(version, expected):
    result = focus.load_tagger(HERE / f"tagger-{version}.json.gz").predict(NEW)[0].result
    assert result.focus == [0, 0, 1, 1]
    assert result.probability == pytest.approx(expected, abs=0.005)


def test_a_tagger_with_other_features_is_refused(tmp_path):
    saved = gzip.decompress((HERE / "tagger-2.json.gz").read_bytes())
    (tmp_path / "t.json").write_bytes(saved.replace(b'"clause length"', b'"clause depth"'))
    with pytest.raises(focus.InputError, match="other features"):
        focus.load_tagger(tmp_path / "t.json").predict(NEW)
