"""Builds the fast forward pass from a BERT or DeBERTa-v3 checkpoint as transformers saves it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from claimgraph.models.adapter import Adapter
from claimgraph.models.attention import position_buckets
from claimgraph.models.forward import FastClassifier
from claimgraph.models.kernel.binding import KernelLayer, KernelStack, fills_tiles, find_kernel
from claimgraph.models.lanes import in_lanes
from claimgraph.models.linear import can_pack
from claimgraph.models.quantised import CALIBRATIONS, weight_limit
from claimgraph.models.runtime import Runtime
from claimgraph.models.torch_stack import TensorFunction, TorchStack, layer_norm, torch_layer
from claimgraph.models.weights import Affine, LayerWeights, Positions

_FLOAT32 = Runtime(torch.device("cpu"), torch.float32)
_LINEARS = {"attention_output": "attention.output", "expand": "intermediate", "contract": "output"}
_NORMS = {"attention_norm": "attention.output", "output_norm": "output"}

# The value that the fast pass needs for each option, and the value that holds when config.json leaves it out.
_BERT = {
    "hidden_act": ("gelu", "gelu"),
    "position_embedding_type": ("absolute", "absolute"),
    "is_decoder": (False,) * 2,
}
_DEBERTA = {
    "hidden_act": ("gelu", "gelu"),
    "pooler_hidden_act": ("gelu", "gelu"),
    "relative_attention": (True, False),
    "share_att_key": (True, False),
    "position_biased_input": (False, True),
    "norm_rel_ebd": ("layer_norm", "none"),
    "type_vocab_size": (0, 0),
    "conv_kernel_size": (0, 0),
    "max_relative_positions": (-1, -1),
}


def fast_classifier(
    folder: Path, config: Mapping[str, Any], runtime: Runtime, adapter: Adapter
) -> FastClassifier | None:
    """The model's fast pass, or None if it has another architecture."""
    weights = folder / "model.safetensors"
    if not weights.is_file():
        return None
    if config.get("architectures") == ["BertForSequenceClassification"] and _has(config, _BERT):
        return _bert(_Checkpoint(weights, config, runtime, adapter))
    if config.get("architectures") == ["DebertaV2ForSequenceClassification"] and _is_deberta_v3(config):
        return _deberta(_Checkpoint(weights, config, runtime, adapter))
    return None


def _has(config: Mapping[str, Any], options: Mapping[str, tuple[Any, ...]]) -> bool:
    return all(config.get(name, default) == needed for name, (needed, default) in options.items())


def _is_deberta_v3(config: Mapping[str, Any]) -> bool:
    return (
        _has(config, _DEBERTA)
        and config.get("pos_att_type") in ("p2c|c2p", "c2p|p2c", ["p2c", "c2p"], ["c2p", "p2c"])
        and config.get("position_buckets", -1) > 1
        and config.get("embedding_size", config["hidden_size"]) == config["hidden_size"]
    )


class _Checkpoint:
    """Weights by name. Each is mapped from disk by itself, and so takes memory only while it is in use."""

    def __init__(self, path: Path, config: Mapping[str, Any], runtime: Runtime, adapter: Adapter) -> None:
        self.path = path
        self.adapter = adapter
        self.config = config
        calibration = CALIBRATIONS / f"{path.parent.name}.safetensors"
        self.limit = weight_limit() if runtime.int8 and calibration.is_file() else None
        self.channels = load_file(calibration) if self.limit else {}
        self.runtime = replace(runtime, int8=bool(self.limit))
        self.heads: int = config["num_attention_heads"]
        self.head_width: int = config["hidden_size"] // self.heads

    def affine(self, name: str) -> Affine:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def tensor(self, name: str) -> Tensor:
        with safe_open(self.path, "pt") as file:
            return self.adapter.adapted(name, file.get_tensor(name))

    def norm(self, name: str) -> TensorFunction:
        return layer_norm(self.affine(name), self.config["layer_norm_eps"], _FLOAT32)

    def head(self, pooler: str, activation: TensorFunction) -> TensorFunction:
        pool, classify = (
            [part.to(torch.float32, copy=True) for part in self.affine(n)] for n in (pooler, "classifier")
        )
        return lambda states: functional.linear(activation(functional.linear(states, *pool)), *classify)

    def query_key_value(self, name: str, suffix: str, scale: float) -> Affine:
        """The three projections as one, with attention's scale folded into the query."""
        parts = [self.affine(f"{name}.attention.self.{part}{suffix}") for part in ("query", "key", "value")]
        weight, bias = (torch.cat(kind).float() for kind in zip(*parts, strict=True))
        for joined in (weight, bias):
            joined[: len(bias) // 3] *= scale
        return weight, bias

    def layer(self, name: str, number: int, projections: Affine, positions: Positions | None = None) -> LayerWeights:
        """`projections` is from `query_key_value`. In the last layer only [CLS] asks, so the query is apart."""
        weight, bias = projections
        linears = {role: self.affine(f"{name}.{part}.dense") for role, part in _LINEARS.items()}
        if number < self.config["num_hidden_layers"] - 1:
            linears["project"] = projections
        else:
            cut = len(bias) // 3
            linears |= {"cls_query": (weight[:cut], bias[:cut]), "project": (weight[cut:], bias[cut:])}
        channels = {role: self.channels[f"{number}.{role}"] for role in linears if self.limit}
        norms = {role: self.affine(f"{name}.{part}.LayerNorm") for role, part in _NORMS.items()}
        return LayerWeights(self.heads, linears, channels, norms, self.config["layer_norm_eps"], positions)

    def stack(self, weights: Callable[[int], LayerWeights]) -> KernelStack | TorchStack:
        numbers, limit = range(self.config["num_hidden_layers"]), self.limit
        sizes = self.config["hidden_size"], self.config["intermediate_size"], self.head_width
        if limit and fills_tiles(*sizes) and (kernel := find_kernel(limit)):
            return KernelStack(kernel, in_lanes(lambda n: KernelLayer(kernel, weights(n)), numbers))
        runtime = _FLOAT32 if limit else self.runtime  # Between its int8 products, a layer works in float32.
        packed = not limit and can_pack(runtime)
        each = in_lanes if runtime.device.type == "cpu" else map  # A GPU is used from one thread only.
        return TorchStack([*each(lambda n: torch_layer(runtime, limit, weights(n), packed=packed), numbers)], runtime)


def _bert(checkpoint: _Checkpoint) -> FastClassifier:
    embed, stack = _bert_body(checkpoint, "bert.", checkpoint.config["num_hidden_layers"])
    head = checkpoint.head("bert.pooler.dense", torch.tanh)
    return FastClassifier(embed, stack, head, checkpoint.runtime, checkpoint.adapter.tagger)


def fast_embedder(folder: Path, config: Mapping[str, Any], runtime: Runtime) -> FastClassifier:
    """A bare BERT, whose tags are its last states. A stack gives those only of all layers but one, so one is added."""
    depth = config["num_hidden_layers"]
    checkpoint = _Checkpoint(
        folder / "model.safetensors", {**config, "num_hidden_layers": depth + 1}, runtime, Adapter()
    )
    return FastClassifier(*_bert_body(checkpoint, "", depth), torch.clone, checkpoint.runtime, torch.clone)


def _bert_body(
    checkpoint: _Checkpoint, prefix: str, depth: int
) -> tuple[Callable[[Tensor, Tensor, Tensor], Tensor], KernelStack | TorchStack]:
    tables = [
        checkpoint.tensor(f"{prefix}embeddings.{n}_embeddings.weight") for n in ("word", "token_type", "position")
    ]
    norm = checkpoint.norm(f"{prefix}embeddings.LayerNorm")

    def embed(ids: Tensor, types: Tensor, positions: Tensor) -> Tensor:
        return norm(tables[0][ids].float() + tables[1][types] + tables[2][positions])

    def layer(number: int) -> LayerWeights:
        name = f"{prefix}encoder.layer.{min(number, depth - 1)}"
        return checkpoint.layer(
            name, number, checkpoint.query_key_value(name, "", 1 / math.sqrt(checkpoint.head_width))
        )

    return embed, checkpoint.stack(layer)


def _deberta(checkpoint: _Checkpoint) -> FastClassifier:
    runtime, config = checkpoint.runtime, checkpoint.config
    words = checkpoint.tensor("deberta.embeddings.word_embeddings.weight")
    norm = checkpoint.norm("deberta.embeddings.LayerNorm")

    def embed(ids: Tensor, types: Tensor, positions: Tensor) -> Tensor:
        return norm(words[ids].float())

    longest = config["max_position_embeddings"]
    buckets = position_buckets(longest - 1, config["position_buckets"], longest).to(runtime.device)
    relative = checkpoint.tensor("deberta.encoder.rel_embeddings.weight").float()
    relative = checkpoint.norm("deberta.encoder.LayerNorm")(relative).to(runtime.device, runtime.dtype)

    def layer(number: int) -> LayerWeights:
        name = f"deberta.encoder.layer.{number}"
        projections = checkpoint.query_key_value(name, "_proj", 1 / math.sqrt(3 * checkpoint.head_width))
        asking = (part[: len(part) * 2 // 3].to(relative) for part in projections)
        queries, keys = functional.linear(relative, *asking).chunk(2, 1)
        return checkpoint.layer(name, number, projections, Positions(queries, keys, buckets))

    head = checkpoint.head("pooler.dense", functional.gelu)
    return FastClassifier(embed, checkpoint.stack(layer), head, runtime, checkpoint.adapter.tagger)
