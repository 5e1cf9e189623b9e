"""The real models show what Clark et al. found, even on a few sentences."""

import pytest

from claimgraph import lab
from claimgraph.studies.treebank import read_treebank

pytestmark = pytest.mark.models


def test_bert_has_a_next_token_head_and_attends_to_sep_as_a_no_op(treebank, tmp_path):
    text = " ".join(word.form for sentence in read_treebank(treebank) for word in sentence.words)
    (tmp_path / "text").write_text(f"{text}\n\n{text}\n")
    study = lab.attention(tmp_path / "text")
    assert (study.behaviour[2][0], study.behaviour[7][6]) == ("next", "[SEP]")
    assert study.to_sep[5:9].mean() > 0.45 > 0.1 > study.to_sep[:2].mean()
    assert study.within_layer < study.between_layers
    assert study.js_map[24] == pytest.approx(study.js_map[33], abs=0.02)  # The twins 3-1 and 3-10.
    assert study.gradient["sep"][5:9].mean() < study.gradient["all"][5:9].mean() / 4


def test_berts_published_heads_find_their_relations_and_are_drawn_despite_a_stray_label(treebank, tmp_path):
    (tmp_path / "bank").write_text(treebank.read_text().replace("dobj", "obj", 1))
    study = lab.syntax(tmp_path / "bank", min_count=3)
    titles = [diagram.title for diagram in study._diagrams["published"]]
    assert titles == ["Head 8-11: det", "Head 8-10: dobj", "Head 7-6: poss", "Head 9-6: pobj"]
    accuracy = study.head_accuracy
    assert min(accuracy["det"][0, 7, 10], accuracy["dobj"][0, 7, 9], accuracy["pobj"][1, 8, 5]) >= 0.75
