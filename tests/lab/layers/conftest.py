"""A made-up language, with enough sentences for every study."""

import json
import random
import string

import pytest
import torch
import transformers

from claimgraph.studies.model import Model

CONSONANTS = "bdfgklmnprtvz"
NOUNS = [f"{first}o{last}n" for first in CONSONANTS[:6] for last in CONSONANTS[:10]]
VERBS = [f"{first}i{last}t" for first in CONSONANTS[:4] for last in CONSONANTS[:10]]


def noun_phrase(draw, depth):
    noun = draw.choice(NOUNS)
    adjectives = "(JJ old) " * draw.randrange(3)
    phrase = f"(NP (DT the) {adjectives}{draw.choice([f'(NN {noun})', f'(NNS {noun}s)'])})"
    return f"(NP {phrase} (PP (IN of) {noun_phrase(draw, depth - 1)}))" if depth else phrase


def clause(draw, deepest):
    verb = draw.choice(VERBS)
    subject, object_ = (noun_phrase(draw, draw.randint(0, deepest)) for _ in range(2))
    predicate = f"{draw.choice([f'(VBZ {verb}s)', f'(VBD {verb}ed)'])} {object_}"
    return f"{subject} (VP {draw.choice([predicate, predicate, f'(MD may) (VP {predicate})'])})"


def sentence(draw):
    if draw.random() < 0.3:
        return f"(ROOT (S (S {clause(draw, 1)}) (CC and) (S {clause(draw, 1)}) (. .)))"
    return f"(ROOT (S {clause(draw, 3)} (. .)))"


@pytest.fixture(scope="session")
def trees_file(tmp_path_factory):
    draw, path = random.Random(0), tmp_path_factory.mktemp("trees") / "trees.ptb"
    path.write_text("\n".join(sentence(draw) for _ in range(2000)) + "\n")
    return path


@pytest.fixture
def agreement_file(tmp_path):
    draw, lines, rows = random.Random(0), [], []
    for _ in range(400):
        is_plural, attractors = draw.random() < 0.5, draw.randrange(3)
        nouns = [draw.choice(NOUNS) + "s" * own for own in [is_plural] + [not is_plural] * attractors]
        right, wrong = ("are", "is") if is_plural else ("is", "are")
        lines.append(f"the {' of the '.join(nouns)} {right} old . <eos>\n")
        rows.append(f"{2 + 3 * attractors}\t{right}\t{wrong}\t{attractors}\n")
    (tmp_path / "verbs.text").write_text("".join(lines))
    (tmp_path / "verbs.gold").write_text("".join(rows))
    return tmp_path / "verbs.text"


@pytest.fixture
def snli_file(tmp_path):
    parses = [f"( ( the {noun} ) ( ( {verb}s it ) . ) )" for noun in NOUNS[:15] for verb in VERBS[:10]]
    path = tmp_path / "snli.jsonl"
    path.write_text("".join(json.dumps({"sentence1_binary_parse": parse}) + "\n" for parse in parses * 2))
    return path


@pytest.fixture(scope="session")
def wordy_folder(tmp_path_factory):
    """A tiny masked language model. A plural noun is two pieces."""
    words = ["the", "old", "of", "and", "may", "is", "are", "it", ".", "##s", "##ed", *NOUNS, *VERBS]
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    tokens = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters])
    folder = tmp_path_factory.mktemp("wordy")
    transformers.BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(tokens), max_position_embeddings=64, initializer_range=0.2, **sizes)
    torch.manual_seed(0)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def wordy(wordy_folder):
    return Model.load(wordy_folder)


@pytest.fixture
def run(cli, wordy_folder, tmp_path):
    return lambda *arguments: cli("lab", *arguments, "--model", wordy_folder, "--output", tmp_path / "out")


@pytest.fixture
def write(tmp_path):
    def written(content, name="in.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return written
