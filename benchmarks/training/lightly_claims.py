"""Unchanged code of lightly 1.6.0."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    after,
    assume,
    evaluating,
    finite,
    grad,
    refuted,
    sizes,
    state,
    theorem,
    traced,
    where,
)

b, n, d, k, g, h = sizes("b n d k g h")
Tokens = Tensor[Real, b, n, d]
SomeTokens = Tensor[Real, b + 1, n + 1, d + 1]
Rows = Tensor[Real, n, d]
SomeRows = Tensor[Real, n + 1, d + 1]


@traced("lightly.models.utils:get_at_index")
def get_at(tokens: Tokens, index: Tensor[Fin[n], b, k]) -> Tensor[Real, b, k, d]: ...
@traced("lightly.models.utils:mask_at_index")
def mask_at(
    tokens: Tokens, index: Tensor[Fin[n], b, k], mask_token: Tensor[Real, 1, 1, d]
) -> Tokens: ...
@traced("lightly.models.utils:mask_bool")
def mask_bool(
    tokens: Tokens, mask: Tensor[bool, b, n], mask_token: Tensor[Real, 1, 1, d]
) -> Tokens: ...
@traced("lightly.models.utils:prepend_class_token")
def prepend(tokens: Tokens, class_token: Tensor[Real, 1, 1, d]) -> Tensor[Real, b, n + 1, d]: ...


@theorem
def get_at_index_reads_the_listed_tokens(
    x: SomeTokens, index: Tensor[Fin[n + 1], b + 1, k], i: Fin[b + 1], j: Fin[k]
):
    assert (get_at(x, index)[i, j] == x[i, index[i, j]]).all()


@theorem
def mask_at_index_spares_other_tokens(
    x: SomeTokens,
    index: Tensor[Fin[n + 1], b + 1, k + 1],
    token: Tensor[Real, 1, 1, d + 1],
    i: Fin[b + 1],
    j: Fin[n + 1],
):
    assume((index[i] != j).all())
    assert (mask_at(x, index, token)[i, j] == x[i, j]).all()


@theorem
def mask_bool_is_a_where(
    x: SomeTokens, mask: Tensor[bool, b + 1, n + 1], token: Tensor[Real, 1, 1, d + 1]
):
    assert (mask_bool(x, mask, token) == where(mask[:, :, None], token, x)).all()


@theorem
def mask_bool_leaves_its_argument(
    x: SomeTokens, mask: Tensor[bool, b + 1, n + 1], token: Tensor[Real, 1, 1, d + 1]
):
    assert (after(mask_bool, "tokens")(x, mask, token) == x).all()


@theorem
def the_class_token_comes_first(x: SomeTokens, token: Tensor[Real, 1, 1, d + 1]):
    assert (prepend(x, token)[:, 1:] == x).all() and (prepend(x, token)[:, 0] == token[0]).all()


@traced("lightly.models.utils:patchify", patch_size=2)
def patchify(images: Tensor[Real, b, 3, 2 * g, 2 * g]) -> Tensor[Real, b, g * g, 12]: ...
@traced("lightly.models.utils:unpatchify", patch_size=2, channels=3)
def unpatchify(patches: Tensor[Real, b, g * g, 12]) -> Tensor[Real, b, 3, 2 * g, 2 * g]: ...
@theorem
def unpatchify_undoes_patchify(x: Tensor[Real, b + 1, 3, 2 * g + 2, 2 * g + 2]):
    assert (unpatchify(patchify(x)) == x).all()


@traced("lightly.models.utils:batch_shuffle")
def shuffle(batch: Rows) -> tuple[Rows, Tensor[Fin[n], n]]: ...
@traced("lightly.models.utils:batch_unshuffle")
def unshuffle(batch: Rows, shuffle: Tensor[Fin[n], n]) -> Rows: ...
@theorem
def shuffling_reports_its_order(x: SomeRows, i: Fin[n + 1]):
    mixed, order = shuffle(x)
    assert (mixed[i] == x[order[i]]).all()


@theorem
def unshuffling_undoes_shuffling(x: SomeRows):
    mixed, order = shuffle(x)
    assert (unshuffle(mixed, order) == x).all()


@refuted
def shuffling_moves_every_sample(x: Tensor[Real, n + 2, 1]):
    assert shuffle(x)[1][0] != 0


@traced("lightly.models.utils:random_token_mask", size=(b, 4 * n + 4), mask_ratio=0.75)
def token_mask() -> tuple[Tensor[int, b, n + 1], Tensor[int, b, 3 * n + 3]]: ...
@theorem
def kept_and_masked_tokens_differ(i: Fin[b], p: Fin[n + 1], q: Fin[3 * n + 3]):
    kept, masked = token_mask()
    assert kept[i, p] != masked[i, q]


@traced("lightly.models.utils:normalize_mean_var")
def normalise(x: Tensor[Real, n, d]) -> Rows: ...
@theorem
def normalised_patches_have_no_mean(x: Tensor[Real, n + 1, d + 2]):
    assert (normalise(x).sum(1) == 0).all()


@refuted
def a_patch_of_one_pixel_can_be_normalised(x: SomeRows):
    assert finite(normalise(x))


@traced("lightly.models.utils:normalize_weight")
def normalise_weight(weight: Rows) -> None: ...
@refuted
def any_weight_can_be_normalised(w: SomeRows):
    assert finite(after(normalise_weight, "weight")(w))


@traced("lightly.models.modules.center:Center.update", size=(1, d), momentum=0.9)
def update_centre(x: Rows, center: Tensor[Real, 1, d] = state()) -> None: ...
@theorem
def the_centre_is_a_moving_average(x: SomeRows, c: Tensor[Real, 1, d + 1]):
    assert (after(update_centre, "center")(x, c) == 0.9 * c + 0.1 * x.mean(0)).all()


@traced("lightly.loss:DINOLoss", output_dim=d, teacher_temp=0.04)
def dino(teacher_out: list[Rows], student_out: list[Rows]) -> Real: ...
@theorem
def dino_is_nonnegative(a: SomeRows, c: SomeRows, s: SomeRows, t: SomeRows):
    assert dino([a, c], [s, t]) >= 0


@refuted
def dino_stops_the_gradient_of_the_teacher(a: SomeRows, c: SomeRows, s: SomeRows, t: SomeRows):
    assert (grad(dino, "teacher_out.0")([a, c], [s, t]) == 0).all()


@refuted
def dino_takes_a_single_view(a: SomeRows, s: SomeRows):
    assert finite(dino([a], [s]))


@traced(
    "lightly.models.modules.heads:SimCLRProjectionHead", input_dim=d, hidden_dim=h, output_dim=k
)
def simclr_head(x: Rows) -> Tensor[Real, n, k]: ...
@theorem
def the_simclr_head_keeps_samples_apart_in_evaluation(x: Tensor[Real, n + 2, d + 1]):
    assume(h > 0, k > 0)
    assert (evaluating(simclr_head)(x)[0] == evaluating(simclr_head)(x[:1])[0]).all()


@refuted
def the_simclr_head_keeps_samples_apart_in_training(x: Tensor[Real, n + 3, d + 1]):
    assume(h > 0, k > 0)
    assert (simclr_head(x)[0] == simclr_head(x[:2])[0]).all()


@traced("lightly.models.modules.heads:SwaVPrototypes", input_dim=d, n_prototypes=k)
def prototypes(x: Rows) -> Tensor[Real, n, k]: ...
@theorem
def prototype_scores_are_affine(x: SomeRows, y: SomeRows):
    assume(k > 0)
    assert (prototypes(x) + prototypes(y) == 2 * prototypes((x + y) / 2)).all()


@traced("lightly.loss.swav_loss:sinkhorn", iterations=1)
def sinkhorn(out: Rows) -> Rows: ...
@theorem(exact=True)
def sinkhorn_codes_add_up_to_one(x: SomeRows):
    assert (sinkhorn(x).sum(1) == 1).all()


@traced("lightly.loss:NTXentLoss", temperature=0.5)
def ntxent(out0: Rows, out1: Rows) -> Real: ...
@theorem
def ntxent_is_nonnegative(x: SomeRows, y: SomeRows):
    assert ntxent(x, y) >= 0


@traced("lightly.models.modules.memory_bank:MemoryBankModule", size=(4, d), feature_dim_first=False)
def bank(
    output: Tensor[Real, 2, d],
    update: bool = ...,
    bank: Tensor[Real, 4, d] = state(),
    bank_ptr: Tensor[Fin[4], 1] = state(),
) -> tuple[Tensor[Real, 2, d], Tensor[Real, 4, d]]: ...
@theorem
def the_bank_returns_what_it_held_before(
    x: Tensor[Real, 2, d + 1], held: Tensor[Real, 4, d + 1], at: Tensor[Fin[4], 1]
):
    assert (bank(x, True, held, at)[1] == held).all()


@theorem
def the_bank_stores_the_first_sample(
    x: Tensor[Real, 2, d + 1], held: Tensor[Real, 4, d + 1], at: Tensor[Fin[4], 1]
):
    assert (after(bank, "bank")(x, True, held, at)[at[0]] == x[0]).all()


@refuted
def the_bank_stores_the_whole_batch(
    x: Tensor[Real, 2, d + 1], held: Tensor[Real, 4, d + 1], at: Tensor[Fin[4], 1]
):
    assert (after(bank, "bank")(x, True, held, at)[(at[0] + 1) % 4] == x[1]).all()
