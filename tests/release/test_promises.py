"""A program written against a release keeps working. Never edit a release's record."""

import json
from pathlib import Path

import pytest

from tests.release import surface

RELEASES = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in Path(__file__).parent.glob("release-*.json")
}
each_release = pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)


def breaks_calls(old, new):
    """Whether some call that fits the `old` parameters fails, or means something else, now."""

    def by_position(parameters):
        return parameters[: parameters.index("*")] if "*" in parameters else parameters

    def names(parameters):
        return [parameter.partition("=")[0] for parameter in parameters]

    kept_order = names(by_position(new))[: len(by_position(old))] == names(by_position(old))
    lost = [p for p in old if p != "*" and p not in new and p not in names(new)]
    newly_required = [p for p in new if "=" not in p and p[0] != "*" and p not in old]
    return bool(lost or newly_required) or not kept_order


@pytest.mark.parametrize(
    ("new", "breaks"),
    [
        ("a b=1 * c=2", False),
        ("a=None b=1 c=2 * d=3", False),
        ("a * b=1 c=2", True),
        ("a b=2 * c=2", True),
        ("x b=1 * c=2", True),
        ("a b=1", True),
        ("a b * c=2", True),
        ("a b=1 * c=2 d", True),
    ],
)
def test_what_counts_as_a_break(new, breaks):
    assert breaks_calls(["a", "b=1", "*", "c=2"], new.split()) == breaks


@each_release
def test_names_and_parameters_stay(release):
    now = surface.python_names()
    assert not release["python"].keys() - now.keys()
    broken = {
        name: now[name]
        for name, parameters in release["python"].items()
        if parameters is not None and breaks_calls(parameters, now[name])
    }
    assert not broken


@each_release
def test_commands_and_flags_stay(release):
    now = surface.command_flags()
    for command, flags in release["flags"].items():
        assert not flags.keys() - now[command].keys(), command
        for name, flag in now[command].items():
            old, place = flags.get(name, {}), f"{command} {name}"
            assert "required" in old or "required" not in flag, place
            if name in flags:
                assert all(flag.get(key) == old.get(key) for key in ("switch", "default")), place
                assert "repeated" in flag or "repeated" not in old, place
                assert "choices" not in flag or {*old["choices"]} <= {*flag["choices"]}, place


def test_json_keys_stay(tmp_path):
    now = surface.json_keys(tmp_path)
    for release in RELEASES.values():
        lost = {source: {*keys} - {*now[source]} for source, keys in release["json"].items()}
        assert not {source: keys for source, keys in lost.items() if keys}
