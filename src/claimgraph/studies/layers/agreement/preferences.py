"""The check without a probe: which form of the verb the masked language model scores higher (Goldberg 2019)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForMaskedLM

from claimgraph.studies.inputs import Mask
from claimgraph.studies.layers.agreement.sentences import Sentence
from claimgraph.studies.layers.states import Vectors
from claimgraph.studies.losses import with_top
from claimgraph.studies.model import Model

_SCORED_AT_ONCE = 128


@torch.no_grad()
def preferences(model: Model, sentences: Sequence[Sentence], states: Vectors) -> tuple[Mask, Mask]:
    """From the last layer's `states` at the masks: whether each sentence can be scored, and whether it is right."""
    scorable, prefers_right = np.zeros((2, len(sentences)), bool)
    if not model.special_piece("mask") or not (language_model := with_top(model, AutoModelForMaskedLM)):
        return scorable, prefers_right
    unknown = {piece.id} if (piece := model.special_piece("unk")) else set()
    forms = np.zeros((len(sentences), 2), np.int64)
    for number, (words, verb, wrong, *_) in enumerate(sentences):
        pieces = [model.tokenise.spaced_pieces([*words[:verb], form])[-1] for form in (words[verb], wrong)]
        if all(len(own) == 1 for own in pieces) and not unknown & {own[0].id for own in pieces}:
            scorable[number], forms[number] = True, [own[0].id for own in pieces]
    for start in range(0, len(sentences), _SCORED_AT_ONCE):
        block = slice(start, start + _SCORED_AT_ONCE)
        right, wrong_score = np.take_along_axis(_word_scores(model, language_model, states[block]), forms[block], 1).T
        prefers_right[block] = right > wrong_score
    return scorable, prefers_right


def _word_scores(model: Model, language_model: Any, states: Vectors) -> NDArray[np.float32]:
    """[states, vocabulary]. Each model names its top layers in its own way, so the encoder's output is swapped."""

    def swap(_: object, __: object, output: Any) -> None:
        output.last_hidden_state = torch.from_numpy(states)[None].to(model.backbone.runtime.device)

    with model.backbone.model.register_forward_hook(swap):
        logits: NDArray[np.float32] = language_model(**model.tensors([model.tokenise.join([])])).logits[0].cpu().numpy()
    return logits
