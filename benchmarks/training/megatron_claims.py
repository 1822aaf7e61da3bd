"""Unchanged code of megatron-core 0.16.0."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    cat,
    grad,
    on_ranks,
    refuted,
    sizes,
    stack,
    theorem,
    traced,
)

n, d, v = sizes("n d v")
Rows = Tensor[Real, n, d]
Some = Tensor[Real, n + 1, d + 1]
Shards = Tensor[Real, 2, n + 1, v + 2]
Targets = Tensor[Fin[2 * v + 4], n + 1]


@traced(
    "megatron.core.parallel_state:initialize_model_parallel",
    tensor_model_parallel_size="$WORLD_SIZE",
)
def parallel() -> None: ...


@traced("megatron.core.tensor_parallel:vocab_parallel_cross_entropy")
def cross_entropy(
    vocab_parallel_logits: Tensor[Real, n, v], target: Tensor[int, n], label_smoothing: float = ...
) -> Tensor[Real, n]: ...


on_one = on_ranks(cross_entropy, 1, setup=parallel)
on_two = on_ranks(cross_entropy, 2, setup=parallel)


@theorem
def the_cross_entropy_is_the_same_on_two_ranks(z: Shards, y: Targets):
    whole = stack([cat([z[0], z[1]], 1)])
    assert (on_two(z, stack([y, y]))[0] == on_one(whole, stack([y]))[0]).all()


@refuted
def the_smoothed_cross_entropy_is_the_same_on_two_ranks(z: Shards, y: Targets):
    """It smooths over one rank's part of the vocabulary."""
    whole = stack([cat([z[0], z[1]], 1)])
    assert (on_two(z, stack([y, y]), 0.1)[0] == on_one(whole, stack([y]), 0.1)[0]).all()


@theorem
def the_gradient_adds_up_to_zero_over_the_ranks(z: Shards, y: Targets):
    slope = grad(on_two, "vocab_parallel_logits")(z, stack([y, y]))
    assert (slope[0].sum(1) + slope[1].sum(1) == 0).all()


@traced("megatron.core.tensor_parallel:copy_to_tensor_model_parallel_region", group="$GROUP")
def copy(input_: Rows) -> Rows: ...
@traced("megatron.core.tensor_parallel:reduce_from_tensor_model_parallel_region", group="$GROUP")
def reduce(input_: Rows) -> Rows: ...
@refuted
def copying_adds_up_the_gradients(x: Tensor[Real, 2, n + 1, d + 1]):
    """Of a gradient that is not contiguous, as that of a sum, it reduces a copy and drops it."""
    assert (grad(on_ranks(copy, 2), "input_")(x) == 2).all()


@theorem
def reducing_adds_up_the_values(x: Tensor[Real, 2, n + 1, d + 1]):
    assert (on_ranks(reduce, 2)(x)[1] == x[0] + x[1]).all()


@traced("megatron.core.transformer.moe.moe_utils:z_loss_func")
def z_loss(logits: Rows, z_loss_coeff: float, padding_mask: Tensor[bool, n]) -> Real: ...
@theorem
def padding_gets_no_z_loss(z: Some, c: Real, padding: Tensor[bool, n + 1], t: Fin[n + 1]):
    assume(padding[t])
    assert (grad(z_loss, "logits")(z, c, padding)[t] == 0).all()


@traced(
    "megatron.core.transformer.moe.moe_utils:switch_load_balancing_loss_func",
    total_num_tokens=n,
    topk=1,
    num_experts=d,
    moe_aux_loss_coeff=1.0,
)
def balance(probs: Rows, tokens_per_expert: Tensor[Real, d]) -> Real: ...
@theorem
def an_even_load_costs_one(p: Some, load: Tensor[Real, d + 1]):
    assume((p.sum(1) == 1).all(), (load == (n + 1) / (d + 1)).all())
    assert balance(p, load) == 1


@traced("megatron.core.transformer.moe.moe_utils:topk_routing_with_score_function", topk=2)
def route(logits: Rows) -> tuple[Rows, Tensor[bool, n, d]]: ...
@theorem
def only_chosen_experts_have_weight(z: Tensor[Real, n + 1, d + 2]):
    weights, chosen = route(z)
    assert (chosen | (weights == 0)).all()


@theorem
def the_weights_of_a_token_add_up_to_one(z: Tensor[Real, n + 1, d + 2]):
    assert (route(z)[0].sum(1) == 1).all()


@traced("megatron.core.fusions.fused_bias_swiglu:swiglu")
def swiglu(y: Tensor[Real, n, 2 * d]) -> Rows: ...
@traced("megatron.core.fusions.fused_bias_swiglu:bias_swiglu_impl", bias=None)
def fused_swiglu(input: Tensor[Real, n, 2 * d]) -> Rows: ...
@theorem
def the_written_backward_of_swiglu_is_its_gradient(y: Tensor[Real, n + 1, 2 * d + 2]):
    assert (grad(fused_swiglu, "input")(y) == grad(swiglu, "y")(y)).all()
