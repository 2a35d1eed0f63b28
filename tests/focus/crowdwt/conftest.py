import pytest

import focus
from focus.demo.bundled import read_bundled


@pytest.fixture(scope="session")
def crowd():
    """200 sentences, 40 of them test items, each marked by 2 experts, 7 others and a spammer."""
    sentences = read_bundled()[1][:200].with_tests(40)
    return focus.simulate_crowd(sentences, annotators=10, votes=10, experts=0.2, spammers=0.1)
