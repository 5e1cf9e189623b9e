import pickle
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest

from claimgraph import InputError, Settings


def test_settings_are_a_frozen_value_however_they_are_spelled():
    settings = Settings(verifier=Path("mine"), labels=["entailment", "neutral"])
    assert {pickle.loads(pickle.dumps(settings))} == {Settings(verifier="mine", labels=("entailment", "neutral"))}
    with pytest.raises(FrozenInstanceError):
        settings.threads = 2


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("min_confidence", 80),
        ("min_confidence", float("nan")),
        ("min_confidence", "0.5"),
        ("candidates", 0),
        ("candidates", 2.5),
        ("threads", 0),
        ("threads", "2"),
        ("precision", "int4"),
        ("quality", "good"),
        ("quality", ["fast"]),
        ("labels", "a,b,c"),
        ("labels", [0, 1]),
        ("verifier", ""),
        ("ranker", None),
    ],
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(InputError) as caught:
        Settings(**{name: value})
    assert repr(value) in str(caught.value)
