"""Linear algebra on lists of floats, to check the networks' equations without torch."""

import math


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def cosine(a, b):
    return dot(a, b) / math.sqrt(dot(a, a) * dot(b, b))


def softmax(logits):
    odds = [math.exp(logit - max(logits)) for logit in logits]
    return [value / sum(odds) for value in odds]


def linear(layer, x):
    return [dot(row, x) + bias for row, bias in zip(layer.weight.tolist(), layer.bias.tolist(), strict=True)]


def relu(x):
    return [max(0.0, value) for value in x]


def mix(weights, vectors):
    return [dot(weights, column) for column in zip(*vectors, strict=True)]


def mean(vectors):
    return mix([1 / len(vectors)] * len(vectors), vectors)
