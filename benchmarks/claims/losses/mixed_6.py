"""Self-supervised, preference, continual and quantisation objectives."""

from collections.abc import Callable
from dataclasses import dataclass

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    log,
    maximum,
    minimum,
    norm,
    refuted,
    sizes,
    theorem,
)

n, m, d, k = sizes("n m d k")


@dataclass(frozen=True)
class Weights:
    task: Real = 1
    anchor: Real = 0.1


def consolidation(w: Tensor[Real, d], old: Tensor[Real, d], fisher: Tensor[Real, d]) -> Real:
    return (fisher * (w - old) ** 2).sum() / 2


def preference(chosen: Tensor[Real, n], rejected: Tensor[Real, n]) -> Real:
    return log(1 + exp(rejected - chosen)).sum()


def style(f: Tensor[Real, n, d], g: Tensor[Real, m, d]) -> Real:
    return ((f.T @ f - g.T @ g) ** 2).sum()


def commitment(z: Tensor[Real, n, d], codes: Tensor[Real, k, d]) -> Real:
    return ((z.unsqueeze(1) - codes.unsqueeze(0)) ** 2).sum(dim=-1).min(dim=1).sum()


@theorem
def consolidation_never_lowers_the_task_loss(
    task: Callable[[Real], Real],
    w: Tensor[Real, d],
    old: Tensor[Real, d],
    grads: Tensor[Real, n, d],
):
    c = Weights()
    fit = sum(task(x) for x in w)
    assert c.task * fit + c.anchor * consolidation(w, old, (grads**2).sum(dim=0)) >= fit


@theorem
def a_reward_model_is_blind_to_a_prompt_baseline(
    chosen: Tensor[Real, n], rejected: Tensor[Real, n], baseline: Tensor[Real, n]
):
    assert preference(chosen - baseline, rejected - baseline) == preference(chosen, rejected)


@theorem
def style_loss_ignores_the_sign_of_the_features(f: Tensor[Real, n, d]):
    assert style(f, -f) == 0


@theorem(needs=["hscale"])
def guidance_between_zero_and_one_interpolates(
    free: Tensor[Real, n, d], cond: Tensor[Real, n, d], scale: Real
):
    assume(hscale=0 <= scale <= 1)
    guided = free + scale * (cond - free)
    assert ((minimum(free, cond) <= guided) & (guided <= maximum(free, cond))).all()


@theorem(needs=["hfisher"])
def consolidation_vanishes_iff_important_weights_stay(
    w: Tensor[Real, d], old: Tensor[Real, d], fisher: Tensor[Real, d]
):
    assume(hfisher=(fisher >= 0).all())
    assert (consolidation(w, old, fisher) == 0) == all(
        w[j] == old[j] for j in range(d) if fisher[j] > 0
    )


@theorem
def a_codebook_quantises_itself_for_free(codes: Tensor[Real, k + 1, d]):
    assert commitment(codes, codes) == 0


@theorem(needs=["hn", "hwins"])
def winning_every_pair_beats_a_coin_flip(chosen: Tensor[Real, n], rejected: Tensor[Real, n]):
    assume(hn=n > 0, hwins=(chosen > rejected).all())
    assert preference(chosen, rejected) < n * log(2)


@theorem(needs=["hk"])
def a_duelling_head_has_the_state_value_as_its_mean(
    value: Tensor[Real, n, 1], advantage: Tensor[Real, n, k]
):
    assume(hk=k > 0)
    q = value + advantage - advantage.mean(dim=1, keepdim=True)
    assert (q.mean(dim=-1, keepdim=True) == value).all()


@theorem
def style_loss_is_a_kernel_discrepancy(f: Tensor[Real, n, d], g: Tensor[Real, m, d]):
    assert (
        style(f, g) == ((f @ f.T) ** 2).sum() + ((g @ g.T) ** 2).sum() - 2 * ((f @ g.T) ** 2).sum()
    )


@theorem
def commitment_is_at_most_the_cost_of_any_assignment(
    z: Tensor[Real, n, d], codes: Tensor[Real, k + 1, d], pick: Tensor[Fin[k + 1], n]
):
    assert commitment(z, codes) <= sum(((z[i] - codes[pick[i]]) ** 2).sum() for i in range(n))


@theorem
def contradictory_preferences_cost_at_least_two_coin_flips(a: Tensor[Real, n], b: Tensor[Real, n]):
    assert preference(a, b) + preference(b, a) >= 2 * n * log(2)


@theorem(needs=["hrho"])
def a_sharpness_probe_has_at_most_its_radius(g: Tensor[Real, d], rho: Real):
    assume(hrho=rho >= 0)
    probe = rho * g / (norm(g) + 1e-12)
    assert norm(probe) <= rho and probe @ g >= 0


@refuted
def zero_style_loss_means_equal_features_up_to_sign(f: Tensor[Real, n, d], g: Tensor[Real, n, d]):
    assume(hzero=style(f, g) == 0)
    assert (abs(f) == abs(g)).all()


@refuted
def doubling_the_rewards_never_raises_the_preference_loss(
    chosen: Tensor[Real, n], rejected: Tensor[Real, n]
):
    assert preference(2 * chosen, 2 * rejected) <= preference(chosen, rejected)
