"""What names and descriptions say about the values of an argument. The first match counts."""
# ruff: noqa: E501 (a pattern reads best on one line)

from __future__ import annotations

import re

from symcheck.pytorch.trials.data import Code

from ..usage.words import has_word

Domains = tuple[str, ...]  # to try, in this order

MASKS = ("mask", "binary")
CLASSES = ("labels", "binary", "mask")
PROBABILITIES = ("simplex", "unit")

# These names overrule a description, which may go on to say what the code makes of the values.
PLAIN_NAMES: list[tuple[str, Domains]] = [
    (r"log ?(probs?|probabilit\w+|ps?|pi|q)|\w*logps?|lprobs?|logprobs?", ("nonpositive",)),
    (r"logits?|log|log(var|std|sigma|scale)", ("real",)),
]
NAMES: list[tuple[str, Domains]] = [
    (r"one hot|onehot", ("one_hot",)),
    (r"\w*masks?|valid|dones?|terminals?|terminated|truncated|keep|same|^(is|has) \w+", MASKS),
    (r"padding|visible|visibility|ignore|foreground|events?|censored", MASKS),
    (r"lengths|lens", ("lengths",)),
    (
        r"soft (labels?|targets?)|probs|probas|probabilities|distributions?|posteriors?",
        PROBABILITIES,
    ),
    (r"prob|proba|probability|confidences?|conf|heatmaps?|gates?|discounts?", ("unit",)),
    (r"labels?|classes|ids?|idx|index|indices|tokens|actions?|groups?", CLASSES),
    (r"b?box(es)?", ("boxes",)),
    (r"var|variances?|stds?|stddev|sigmas?|scales?|depths?|rates?|concentrations?", ("positive",)),
    (r"temperatures?|temp|tau|precisions?|disparity|durations?", ("positive",)),
    (r"weights?|counts?|distances?|dists?|magnitudes?|mag|times?|freq\w*", ("nonnegative",)),
    (
        r"emb\w*|feat\w*|z[a-z]?|latents?|hidden|proj\w*|quer(y|ies)|keys?|anchors?|views?",
        ("real",),
    ),
    (r"advantages?|returns|rewards?|values|means?|mu|residuals?|positives?|negatives?", ("real",)),
    (r"student|teacher|prototypes|activations?|flow|points|coords|noise|repr\w*", ("real",)),
]
DESCRIPTIONS: list[tuple[str, Domains]] = [
    (r"log[- ]?(?:prob|likelihood|softmax)", ("nonpositive",)),
    (r"logit|un-?normali[sz]ed|raw scores|pre-?(?:softmax|sigmoid)|\blog[- ]", ("real",)),
    (r"(?:before|without|prior to) (?:the |a |any )?(?:softmax|sigmoid|activation)", ("real",)),
    (r"one[- ]?hot", ("one_hot",)),
    (r"\bbool|(?<!=)\b(?:true|false) (?:on|for|where|if|at|when|marks|means|indicates)\b", MASKS),
    (
        r"-1,? (?:or|and) \+?1|\+?1 (?:or|and|for \w+,?(?: and)?) -1|±1|-1, \+?1(?!\s*[\])])",
        ("sign",),
    ),
    (
        r"binary(?! (?:classif|segment|cross|logit|focal|loss))|\b0 or 1|\b1 or 0|0/1|multi-?hot|\b1 (?:on|for|if|where)\b|\bin 0, ?1",
        ("binary", "mask"),
    ),
    (r"\b0 (?:on|for|if|where)\b|zeros and ones|0s and 1s", ("binary", "mask")),
    (r"\blengths\b|number of (?:valid|real)", ("lengths",)),
    (
        r"indices|\bindex\b|\bids?\b|integer|\blong(?:tensor)?\b|\bint(?:64)?\b|\[0, ?\w+ ?- ?1",
        ("labels",),
    ),
    (r"distribution|simplex|sums? (?:up )?to (?:1|one)|softmax|class probabilit", PROBABILITIES),
    (r"probabilit|[\[(]0(?:\.0)?, ?1(?:\.0)?[\])]|between 0 and 1|from 0 to 1|sigmoid", ("unit",)),
    (r"\[-1, ?1\]|between -1 and 1", ("cosine",)),
    (
        r"unit[- ](?:norm|length|vector|sphere)|l2[- ]normali[sz]ed|normali[sz]ed (?:emb|feat|vec)",
        ("direction",),
    ),
    (r"non-?negative|>= ?0|≥ ?0|\bcounts\b|magnitude", ("nonnegative",)),
    (
        r"strictly positive|(?:are|is|be|all) positive|> ?0|positive(?:[,.;]|\s*$| (?:values|numbers))",
        ("positive",),
    ),
    (r"\bvariances?\b|standard deviation", ("positive",)),
    (r"\bboxes\b|x1, ?y1|xyxy", ("boxes",)),
    (r"\blabels?\b(?! image)", CLASSES),
    (r"\bmask\b(?!-)", MASKS),
    (r"embedding|features|projections?\b|\breal\b|any sign", ("real",)),
]
PREDICTION = r"preds?|predictions?|predicted|inputs?|outputs?|scores?"
TARGET = r"targets?|y|true|truth|gt|gold|tgt|t|ref|reference"
# Functions that compare a prediction in [0, 1] with a mask.
OVERLAP = "dice|iou|jaccard|tversky|bce|binary|mcc|f1|fbeta|precision|recall|lovasz"
REGRESSION = r"error|mse|mae|rmse|r2|variance|regression|minkowski|corr\w*|huber|l1"
ON_DISTRIBUTIONS = r"kl|kld|js|jsd|divergence|entropy|hellinger|bhattacharyya|emd"
IMAGE = r"im(g|age)s?|\w*maps?|depth|idepth|flow|frames?|volumes?|ssim|psnr|tv|total variation"
SIZE = r"^(num|n|nb) \w+|dims?|size|features|channels|classes|width|hidden|^d \w+|^[dkn]$"
CLASS_COUNT = "class|classes|labels|vocab|categories|experts|cls"
PER_CLASS = r"(class|cls|pos) (weights?|counts?|freq\w*|nums?)|priors?|per (class|cls)"
PER_PAIR = "matrix|costs?"  # of classes

# Values for the options that have no default.
OPTIONS: list[tuple[str, tuple[object, ...]]] = [
    ("reduction", ("mean",)),
    ("device", ("cpu",)),
    ("eps|epsilon", (1e-6,)),
    ("spatial dims|ndim|dim", (2, 3, 1)),
    ("axis", (-1,)),
    ("window|kernel|patch|win", (3,)),
    ("gamma|p|power|order|exponent", (2.0, 0.5)),
    ("max|range|margin|delta|scale|weight|coef|coeff|smooth|sigma", (1.0,)),
    (
        r"alpha|beta|lam\w*|temp\w*|tau|momentum|smoothing|ratio|threshold|clip\w*|q|quantile",
        (0.5,),
    ),
    ("k|topk|epoch|step|steps|iters|iterations", (1,)),
    ("ignore index", (-100,)),
    (r"(pad|padding|blank)( token)? (id|idx|index)", (0,)),
]
# Stand-ins for the options that are functions. What is found or proved is said of these.
FUNCTIONS = [
    (r"loss|criterion", Code("torch.nn.MSELoss()")),
    (
        r"operator|transform|activation|model|net|network|encoder|fn|func",
        Code("torch.nn.Identity()"),
    ),
]
BY_TYPE: dict[str, tuple[object, ...]] = {"float": (0.5,), "int": (2, 1), "bool": (True, False)}


def by_name(name: str, table: list[tuple[str, Domains]]) -> Domains:
    return next((domains for pattern, domains in table if has_word(name, pattern)), ())


def by_description(text: str) -> Domains:
    if re.search(r"logits or prob|probabilities or logits", text):
        return ()
    for pattern, domains in DESCRIPTIONS:
        if re.search(pattern, text, re.I):
            return domains
    return ()


def stand_ins(name: str, annotation: str) -> list[Code]:
    """For an option that is called, the one that its name suggests, or else each."""
    named = [code for pattern, code in FUNCTIONS if has_word(name, pattern)]
    if re.search(r"Callable|Module|Loss\b", annotation):
        return named or [code for _, code in FUNCTIONS]
    return [] if annotation else named


def option_values(name: str, annotation: str) -> tuple[object, ...]:
    """What to pass for an option that has no default, if anything comes to mind."""
    if literal := re.search(r"Literal\[['\"](\w+)", annotation):
        return (literal[1],)
    kinds = [kind for kind in BY_TYPE if re.search(rf"\b{kind}\b", annotation)]
    values = next((values for pattern, values in OPTIONS if has_word(name, pattern)), ())
    if kinds == ["int"]:
        values = tuple(
            int(value) for value in values if isinstance(value, int | float) and value % 1 == 0
        )
    if kinds == ["bool"] or (kinds and not values):
        return BY_TYPE[kinds[0]]
    return values or (None,) * bool(re.search(r"None|Optional", annotation))
