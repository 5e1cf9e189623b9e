"""Builds the fast forward pass from a BERT or DeBERTa-v3 checkpoint as transformers saves it."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from claimgraph._encoders.attention import DisentangledAttention, plain_attention, position_buckets
from claimgraph._encoders.forward import AnyLinear, FastClassifier, Layer, TensorFunction
from claimgraph._encoders.lanes import in_lanes
from claimgraph._encoders.linear import Linear, can_pack
from claimgraph._encoders.quantised import CALIBRATIONS, QuantisedLinear, weight_limit
from claimgraph._encoders.runtime import Runtime

_FLOAT32 = Runtime(torch.device("cpu"), torch.float32)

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


def fast_classifier(folder: Path, config: Mapping[str, Any], runtime: Runtime) -> FastClassifier | None:
    """The model's fast pass, or None if it has another architecture."""
    weights = folder / "model.safetensors"
    if not weights.is_file():
        return None
    if config.get("architectures") == ["BertForSequenceClassification"] and _has(config, _BERT):
        return _bert(_Checkpoint(weights, config, runtime))
    if config.get("architectures") == ["DebertaV2ForSequenceClassification"] and _is_deberta_v3(config):
        return _deberta(_Checkpoint(weights, config, runtime))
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
    """Weights by name, mapped from disk."""

    def __init__(self, path: Path, config: Mapping[str, Any], runtime: Runtime) -> None:
        self.path = path
        self.tensors = load_file(path)
        self.config = config
        calibration = CALIBRATIONS / f"{path.parent.name}.safetensors"
        self.limit = weight_limit() if runtime.int8 and calibration.is_file() else None
        self.channels = load_file(calibration) if self.limit else {}
        self.runtime = _FLOAT32 if self.limit else runtime
        self.fastest_float = runtime.dtype
        self.heads: int = config["num_attention_heads"]
        self.head_width: int = config["hidden_size"] // self.heads
        self.packed = not self.limit and can_pack(runtime)

    def affine(self, name: str, runtime: Runtime = _FLOAT32) -> tuple[Tensor, Tensor]:
        """Copies, so that the mapping and its memory are let go once the model is built."""
        parts = (self.tensors[f"{name}.{part}"] for part in ("weight", "bias"))
        weight, bias = (part.to(runtime.device, runtime.dtype, copy=True) for part in parts)
        return weight, bias

    def table(self, name: str) -> Tensor:
        """An embedding table in a mapping of its own, where rows that go unused take no memory."""
        return load_file(self.path)[f"{name}.weight"]

    def linear(self, key: str, weight: Tensor, bias: Tensor) -> AnyLinear:
        """`key` is its name in a calibration."""
        if self.limit:
            return QuantisedLinear(weight, bias, self.channels[key], self.limit)
        weight, bias = (part.to(self.runtime.dtype, copy=True) for part in (weight, bias))
        return Linear(weight, bias, self.runtime, packed=self.packed)

    def norm(self, name: str, runtime: Runtime = _FLOAT32) -> TensorFunction:
        weight, bias = self.affine(name, runtime)
        eps = self.config["layer_norm_eps"]
        return partial(functional.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=eps)

    def head(self, pooler: str, activation: TensorFunction) -> TensorFunction:
        pool, classify = self.affine(pooler), self.affine("classifier")
        return lambda states: functional.linear(activation(functional.linear(states, *pool)), *classify)

    def query_key_value(self, name: str, suffix: str, scale: float) -> tuple[Tensor, Tensor]:
        """The three projections as one, with attention's scale folded into the query."""
        query, key, value = (self.affine(f"{name}.attention.self.{part}{suffix}") for part in ("query", "key", "value"))
        return torch.cat([query[0] * scale, key[0], value[0]]), torch.cat([query[1] * scale, key[1], value[1]])

    def layers(self, build: Callable[[int], Layer]) -> list[Layer]:
        """A GPU is used from one thread only."""
        numbers = range(self.config["num_hidden_layers"])
        return in_lanes(build, numbers) if self.runtime.device.type == "cpu" else list(map(build, numbers))

    def layer(self, name: str, weight: Tensor, bias: Tensor, attention: Callable[..., Tensor]) -> Layer:
        """`weight` and `bias` are from `query_key_value`."""
        number = int(name.rpartition(".")[2])
        cut = len(bias) // 3 * (number == self.config["num_hidden_layers"] - 1)

        def stored(role: str, part: str) -> AnyLinear:
            weight, bias = (self.tensors[f"{name}.{part}.dense.{kind}"] for kind in ("weight", "bias"))
            return self.linear(f"{number}.{role}", weight, bias)

        return Layer(
            heads=self.heads,
            project=self.linear(f"{number}.project", weight[cut:], bias[cut:]),
            cls_query=self.linear(f"{number}.cls_query", weight[:cut], bias[:cut]) if cut else None,
            attention=attention,
            attention_output=stored("attention_output", "attention.output"),
            attention_norm=self.norm(f"{name}.attention.output.LayerNorm", self.runtime),
            expand=stored("expand", "intermediate"),
            contract=stored("contract", "output"),
            output_norm=self.norm(f"{name}.output.LayerNorm", self.runtime),
        )


def _bert(checkpoint: _Checkpoint) -> FastClassifier:
    runtime = checkpoint.runtime
    tables = [checkpoint.table(f"bert.embeddings.{n}_embeddings") for n in ("word", "token_type", "position")]
    norm = checkpoint.norm("bert.embeddings.LayerNorm")

    def embed(ids: Tensor, types: Tensor, positions: Tensor) -> Tensor:
        return norm(tables[0][ids].float() + tables[1][types] + tables[2][positions])

    def layer(number: int) -> Layer:
        name = f"bert.encoder.layer.{number}"
        weight, bias = checkpoint.query_key_value(name, "", 1 / math.sqrt(checkpoint.head_width))
        return checkpoint.layer(name, weight, bias, plain_attention)

    layers = checkpoint.layers(layer)
    return FastClassifier(embed, layers, checkpoint.head("bert.pooler.dense", torch.tanh), runtime)


def _deberta(checkpoint: _Checkpoint) -> FastClassifier:
    runtime, config = checkpoint.runtime, checkpoint.config
    words = checkpoint.table("deberta.embeddings.word_embeddings")
    norm = checkpoint.norm("deberta.embeddings.LayerNorm")

    def embed(ids: Tensor, types: Tensor, positions: Tensor) -> Tensor:
        return norm(words[ids].float())

    longest = config["max_position_embeddings"]
    buckets = position_buckets(longest - 1, config["position_buckets"], longest).to(runtime.device)
    relative = checkpoint.tensors["deberta.encoder.rel_embeddings.weight"].float()
    relative = checkpoint.norm("deberta.encoder.LayerNorm")(relative).to(runtime.device, checkpoint.fastest_float)

    def layer(number: int) -> Layer:
        name = f"deberta.encoder.layer.{number}"
        weight, bias = checkpoint.query_key_value(name, "_proj", 1 / math.sqrt(3 * checkpoint.head_width))
        asking = (part[: len(bias) * 2 // 3].to(relative) for part in (weight, bias))
        projected = functional.linear(relative, *asking).to(runtime.dtype).view(len(relative), 2, checkpoint.heads, -1)
        queries, keys = (table.index_select(1, buckets) for table in projected.permute(1, 2, 0, 3))
        return checkpoint.layer(name, weight, bias, DisentangledAttention(queries, keys))

    layers = checkpoint.layers(layer)
    return FastClassifier(embed, layers, checkpoint.head("pooler.dense", functional.gelu), runtime)
