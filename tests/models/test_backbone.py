import pytest
import torch
from tiny import ARCHITECTURES, save_tiny
from tokenizers import Tokenizer, processors

from claimgraph import InputError
from claimgraph.models.backbone import Backbone
from claimgraph.models.nodes import Node, NodeTokeniser
from claimgraph.models.runtime import choose_runtime


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    return Tokenizer.from_file(save_tiny(tmp_path_factory.mktemp("tiny")) + "/tokenizer.json")


def shown(tokenizer, tokens):
    text = "".join(map(tokenizer.id_to_token, tokens.ids)).replace("[CLS]", "^").replace("[SEP]", "|")
    return text, "".join(map(str, tokens.types)), "".join("-ce"[side] for side in tokens.sides)


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("kgat", ("^ab|T|xyz|", "0000111111", "-ccceeeeee")),
        ("gear", ("^xyz|ab|", "00000111", "-eeeeccc")),
        ("nli", ("^T: xyz|ab|", "00000000111", "-eeeeeeeccc")),
    ],
)
def test_each_layout_marks_whose_tokens_are_whose(tokenizer, layout, expected):
    tokenise = NodeTokeniser(tokenizer, layout, 64)
    assert shown(tokenizer, tokenise(Node("ab", "T", "xyz"))) == expected
    assert shown(tokenizer, tokenise(Node("ab"))) == ("^ab|", "0000", "-ccc")


def test_sides_do_not_need_token_types(tokenizer):
    roberta = Tokenizer.from_str(tokenizer.to_str())
    roberta.post_processor = processors.RobertaProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokens = NodeTokeniser(roberta, "kgat", 64)(Node("ab", "T", "xy"))
    assert shown(roberta, tokens) == ("^ab||T|xy|", "0000000000", "-cccceeeee")


def test_training_cuts_the_longer_of_claim_and_sentence(tokenizer):
    tokenise = NodeTokeniser(tokenizer, "kgat", 64)
    assert shown(tokenizer, tokenise(Node("ab", "T", "stuvwxyz"), 12))[0] == "^ab|T|stuvw|"
    assert shown(tokenizer, tokenise(Node("abcdefgh", "T", "stuvwxyz"), 11))[0] == "^abc|T|stu|"


@pytest.mark.parametrize("layout", ["kgat", "gear", "nli"])
def test_windows_leave_out_no_word_of_a_long_sentence_and_none_of_the_claim(tokenizer, layout):
    tokenise, words = NodeTokeniser(tokenizer, layout, 64), [f"w{n}" for n in range(80)]
    claim = "c" * 45
    assert tokenise.fits(claim)
    read = [shown(tokenizer, tokenise(node))[0] for node in tokenise.windows(Node(claim, "T" * 90, " ".join(words)))]
    assert all(claim in text and len(text) <= 64 for text in read)
    assert all(any(f" {word} " in f" {text} ".translate({94: 32, 124: 32}) for text in read) for word in words)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_node_does_not_depend_on_its_batch_mates(tmp_path, architecture):
    backbone = Backbone.load(save_tiny(tmp_path, architecture), "kgat", choose_runtime("cpu", "float32"))
    nodes = [Node("a claim", "Title", "a long sentence " * 4), Node("b", "", "c"), Node("alone")]
    for node, together in zip(nodes, backbone(nodes), strict=True):
        torch.testing.assert_close(tuple(together), tuple(backbone([node])[0]), atol=1e-4, rtol=0)
    has_pooler = not torch.equal(together.vector, together.states[0])
    assert has_pooler == (architecture == "bert")


def test_weights_of_another_shape_are_refused(tmp_path):
    config = tmp_path / "config.json"
    save_tiny(tmp_path)
    config.write_text(config.read_text().replace('"num_hidden_layers": 2', '"num_hidden_layers": 3'))
    with pytest.raises(InputError, match=r"no weights for encoder\.layer\.2"):
        Backbone.load(str(tmp_path), "kgat", choose_runtime("cpu"))
