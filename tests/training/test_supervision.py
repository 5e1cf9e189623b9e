"""The attention loss, the deletion targets and the rules of pooling."""

import math

import pytest
import torch

from claimgraph.training.supervision import attention_loss, deletion_targets, keep_above, keep_top, renormalised

MASK = torch.tensor([[True, True, True], [True, True, False]])


def test_the_loss_is_each_graphs_divergence_over_its_size():
    attention = torch.tensor([[0.5, 0.25, 0.25], [0.1, 0.9, -7]], requires_grad=True)
    target = torch.tensor([[0.2, 0.8, 0], [1, 0, 7]])
    first, second = 0.2 * math.log(0.2 / 0.5) + 0.8 * math.log(0.8 / 0.25), math.log(1 / 0.1)
    loss = attention_loss(attention, target, MASK)
    assert loss.item() == pytest.approx((first / 3 + second / 2) / 2)
    loss.backward()
    assert attention.grad.flatten().tolist() == pytest.approx([-0.4 / 6, -3.2 / 6, 0, -10 / 4, 0, 0])


def test_a_target_of_zeros_and_a_graph_without_nodes_add_nothing():
    attention = torch.tensor([[1.0, 0], [0, 0]], requires_grad=True)
    loss = attention_loss(attention, torch.zeros(2, 2), torch.tensor([[True, True], [False, False]]))
    loss.backward()
    assert (loss.item(), attention.grad.abs().sum().item()) == (0, 0)


def test_a_target_is_renormalised_over_the_nodes_that_remain():
    assert renormalised(torch.tensor([[1.0, 1, 2], [0, 0, 1]]), MASK).tolist() == [[0.25, 0.25, 0.5], [0, 0, 0]]


def test_deletion_follows_the_class_that_the_whole_graph_predicts():
    votes = torch.tensor([[[6.0, 0], [-1, 3], [1, 0]], [[1, 1], [0, 3], [99, 0]]])

    def predict(mask):
        return (votes * mask.unsqueeze(2)).sum(1)

    assert deletion_targets(predict, MASK).tolist() == [[0.75, 0.125, 0.125], [0.25, 0.75, 0]]
    assert deletion_targets(predict, MASK, floor=0.2).tolist() == [[1, 0, 0], [0.25, 0.75, 0]]


def test_no_node_is_a_target_when_none_changes_the_output():
    assert not deletion_targets(lambda mask: torch.ones(2, 1), MASK).any()


def test_the_threshold_is_strict_and_may_keep_nothing():
    attention = torch.tensor([[0.25, 0.5, 0.25], [0.25, 0.25, 0.5]])
    assert keep_above(attention, MASK, 0.25).tolist() == [[False, True, False], [False, False, False]]


@pytest.mark.parametrize("ratio", [0.01, 0.25, 0.5, 0.8, 1])
def test_top_k_removes_the_rounded_share_of_least_attention(ratio):
    attention = torch.rand(12, 12, generator=torch.Generator().manual_seed(0))
    kept = keep_top(attention, torch.ones(12, 12).tril().bool(), ratio)
    for size, (row, flags) in enumerate(zip(attention.tolist(), kept, strict=True), 1):
        ranked = sorted(range(size), key=row.__getitem__)
        assert flags.nonzero().flatten().tolist() == sorted(ranked[round(size * (1 - ratio)) :])


def test_top_k_keeps_nodes_that_tie_together():
    attention = torch.tensor([[0.1, 0.3, 0.3 - 3e-8, 0.3]])
    assert keep_top(attention, torch.ones(1, 4, dtype=torch.bool), 0.25).tolist() == [[False, True, True, True]]
