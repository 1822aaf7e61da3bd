"""What is known of each parameter before any run: from its annotation, text, name and use."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from symcheck.pytorch.trials.data import Default, Description, Parameter

from ..usage.domains import DOMAINS
from ..usage.signature import Axis, Key, Shape
from ..usage.words import has_word
from . import meanings, prose, shapes
from .meanings import Domains
from .uses import Uses

LIST_LENGTH = 2
MOST_OPTIONAL = 3  # tensors that default to None, and are passed if the call fails without them
_JAXTYPING = re.compile(
    r"\b(Float|Real|Num|Shaped|Inexact|U?Int|Integer|Bool)\d*\[[\w.]+, *['\"](.*?)['\"]"
)
_TORCHTYPING = re.compile(r"TensorType(\[.*?\])")
_TENSOR = re.compile(r"^(?!.*Callable).*(?:Tensor|Array|ndarray)")
_LIST = re.compile(r"^(?:typing\.|collections\.abc\.)?(?:list|sequence|iterable|tuple)\b", re.I)
_LIST_IN_WORDS = re.compile(r"^\W*(?:an? |the )?(?:list|sequence|tuple)\b(?: of|\[|\))", re.I)
_NOT_A_TENSOR = re.compile(r"\b(?:float|int|bool|str|Callable|Module|Literal|device|dtype)\b")
_NUMBER_NAME = (
    r"^(alpha|beta|gamma|eps|epsilon|tau|temperature|temp|margin|lam|lambda|lambd|reduction|dim"
    r"|axis|device|epoch|step|topk|delta|threshold|smoothing|smooth|quantile)$|^(num|n|max) \w+"
    r"|\w+ (size|coef|coeff|eps|index|range|temp|temperature)$|^(lambda|clip) \w+|token id$"
)
# What a sentence says that something is, and not all that it goes on to say.
_STATING = re.compile(
    r"(?:^|(?<=\.)) *(?:[,(:]|"
    r"(?:is|are|in|must|should|may be|holds?|contains?|has|have|lies?|with|of)\b)"
    r"(?:(?! (?:and|with) (?:its|an?) )[^.]|\.\d){0,90}"
)
_STATING_OF_ALL = re.compile(
    r"(?i)\b(?:both|each row|rows|inputs|arguments|all \w+) (?:\w+ )?"
    r"(?:is|are|must|should|sums?|hold)(?:[^.]|\.\d){0,90}"
)
_IGNORED = re.compile(r"(?<![\w)\]] )(?<![\w)\]])-100\b|\b(?:or|is|of|to|with|by|are) -100\b")
_BOUND = re.compile(r"\b([A-Za-z]\w*)(?: = [a-z ]+?)? ?(>=|≥|>) ?(\d)(?!\.?\d)")
_SAMPLES = re.compile(r"(?:at least|minimum of) (?:2|two) (?:samples|examples|rows|items|embed)")


class Uncallable(Exception):
    """No call was found on which the code runs. The message says why."""


@dataclass
class Input:
    """A tensor that has to be passed, or several alike in a list."""

    name: str  # of the parameter, or its key in a dict
    argument: str
    keys: tuple[Key | None, ...] = (None,)
    shape: Shape | None = None  # as documented, perhaps with `shapes.MORE`
    rank: int | None = None
    domains: Domains = ()  # the likeliest first; none if nothing says
    axis: int | None = None
    bound: Axis | None = None
    greatest: int = 0  # of the integers that it was seen to hold
    is_optional: bool = False
    is_number: bool = False
    is_doubtful: bool = False  # whether it may be less than all the reals, whatever is said
    is_complemented: bool = False  # the code takes it from 1
    is_built: bool = False  # it goes to the constructor


@dataclass
class Hints:
    target: str
    description: Description
    inputs: list[Input]
    built_with: dict[str, object] = field(default_factory=dict)  # options whose values are known
    called_with: dict[str, object] = field(default_factory=dict)
    sized: dict[str, Axis] = field(default_factory=dict)
    least: dict[str, int] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)  # lengths at which it is known to run
    ignored: int | None = None  # the label that marks a position to leave out
    source: str = ""  # if the inputs were declared or recorded, and not guessed
    adapts: bool = False  # whether a tensor for the constructor, or a function, may be made up


def gather(target: str, description: Description, adapts: bool = False) -> Hints:
    uses = Uses(description.source)
    names = [each.name for each in description.parameters]
    held = [p for p in description.constructor if adapts and _is_held(p) and p.name not in names]
    names += [each.name for each in held]
    keys = [key for each in description.parameters for key, _ in _fields(each, uses)]
    docs = [*description.docs[:1], uses.comments, *description.docs[1:]]
    texts = [prose.read(doc, names + keys) for doc in docs]
    inputs = [each for p in description.parameters for each in _inputs(p, uses, texts)]
    optional = [each for each in inputs if each.is_optional]
    inputs = [each for each in inputs if each not in optional[MOST_OPTIONAL:]]
    _share_shapes(inputs, texts)
    _assume_by_purpose(target.partition(":")[2], inputs)
    inputs += [_held(each, uses, texts) for each in held if inputs]
    least, ignored = _least(description.docs), _ignored(description)
    return Hints(target, description, inputs, least=least, ignored=ignored, adapts=adapts)


def _is_held(parameter: Parameter) -> bool:
    """Whether a constructor needs a tensor for it."""
    is_named = not parameter.annotation and has_word(parameter.name, meanings.PER_CLASS)
    return parameter.default is Default.NONE and bool(
        is_named or _TENSOR.search(parameter.annotation)
    )


def _held(parameter: Parameter, uses: Uses, texts: list[prose.Prose]) -> Input:
    """Nobody builds a loss with weights or counts that are all 0."""
    made = Input(parameter.name, parameter.name, is_built=True)
    made = _described(made, parameter.annotation, uses, texts)
    if made.domains[:1] == ("nonnegative",) or has_word(made.name, meanings.PER_CLASS):
        made.domains = ("positive",)
    if has_word(made.name, f"{meanings.PER_CLASS}|{meanings.PER_PAIR}"):
        made.shape = None  # "C x C" is of use only if the call's tensors say C too
    return made


def _fields(parameter: Parameter, uses: Uses) -> list[tuple[str, str]]:
    return list(parameter.fields) or [(key, "") for key in uses.keys.get(parameter.name, ())]


def _inputs(parameter: Parameter, uses: Uses, texts: list[prose.Prose]) -> Iterator[Input]:
    name, annotation = parameter.name, parameter.annotation
    if parameter.default not in (Default.NONE, None):
        return
    is_optional = parameter.default is None
    if (fields := _fields(parameter, uses)) and not is_optional:
        for key, kind in fields:
            yield _described(Input(key, name, (key,)), kind, uses, texts)
        return
    made = _described(Input(name, name, is_optional=is_optional), annotation, uses, texts)
    said = " ".join(_said_of(name, texts)[:1])
    if not _TENSOR.search(annotation) and not _JAXTYPING.search(annotation):
        is_number = made.shape is None and has_word(name, _NUMBER_NAME)
        is_number |= re.match(r"\W*(?:float|int|bool|str)\)", said) is not None
        if _NOT_A_TENSOR.search(annotation) or name in uses.called or is_number:
            return
        if re.fullmatch(r"(?!Any)[A-Z][a-z]\w+", annotation) and not (made.shape or made.domains):
            return  # an instance of some class
        if is_optional and not made.domains and not has_word(name, meanings.TARGET):
            return
    is_list = name in uses.lists or _LIST_IN_WORDS.search(said) or has_word(name, "list")
    is_list = is_list or (name in uses.iterated and any(text.has_lists for text in texts))
    if _LIST.search(annotation) or (is_list and not _TENSOR.search(annotation)):
        made.keys = tuple(range(LIST_LENGTH))
    yield made


def _said_of(name: str, texts: list[prose.Prose]) -> list[str]:
    entries = [text.entries[name] for text in texts if name in text.entries]
    return entries + [text.mentions[name] for text in texts if name in text.mentions]


def _described(made: Input, annotation: str, uses: Uses, texts: list[prose.Prose]) -> Input:
    name = made.name
    said = _said_of(name, texts)
    made.shape = next(filter(None, map(shapes.shape_in, said)), None)
    kind = re.search(r"(Bool|Long|Int|Float)Tensor", " ".join([annotation, *said[:1]]))
    if typed := _JAXTYPING.search(annotation):
        kind, made.shape = typed, shapes.jaxtyping_shape(typed[2])
    elif listed := _TORCHTYPING.search(annotation):
        made.shape = shapes.shape_in("shape " + re.sub("['\"]", "", listed[1]))
    if made.shape is not None and set(made.shape) == {shapes.MORE}:
        made.shape = None
    made.rank, made.is_complemented = uses.ranks.get(name), name in uses.complemented
    entries = [text.entries[name] for text in texts if name in text.entries]
    loose = [match[0] for text in said[len(entries) :] for match in _STATING.finditer(text)]
    # Of several tensors in one sentence, "each row is a distribution" may be said of any.
    shared = meanings.by_description(" ".join(_STATING_OF_ALL.findall(texts[0].of_all)))
    found = [
        meanings.by_name(name, meanings.PLAIN_NAMES),
        *(meanings.by_description(_about_values(text)) for text in entries),
        meanings.by_name(name, meanings.NAMES),
        *(meanings.by_description(_about_values(text)) for text in loose),
        tuple(domain for domain in shared if not DOMAINS[domain].is_discrete),
        uses.domains.get(name, ()),
    ]
    domains = [domain for each in found for domain in each]
    # The `labels` of a regression are real, and only the code says so.
    if "labels" in domains[:1] and uses.domains.get(name) == ("real",):
        domains.insert(0, "real")
    if has_word(name, meanings.PREDICTION) and domains[:1] == ["binary"]:
        domains.insert(0, "unit")  # a network's estimate of a binary map
    made.domains = _of_kind(tuple(dict.fromkeys(domains)), kind[1] if kind else "")
    return made


def _about_values(text: str) -> str:
    """Without what it says of the sizes, as in "where C is the number of class labels"."""
    text = re.sub(r"(?:the )?same (?:shape|size) as \w+", "", text)
    return re.sub(r"\b\w+ (?:is|=|are) (?:the )?(?:number|size|batch)[^,.]*", "", text)


def _of_kind(domains: Domains, kind: str) -> Domains:
    """Those that fit the type in an annotation."""
    if kind == "Bool":
        return ("mask",)
    if kind.startswith(("Int", "UInt", "Long")):
        is_binary = domains[:1] in (("mask",), ("binary",))
        return ("lengths",) if "lengths" in domains else ("bits",) if is_binary else ("labels",)
    if kind in ("Float", "Inexact"):
        return tuple(each for each in domains if each not in ("mask", "labels", "lengths"))
    return domains


def _share_shapes(inputs: list[Input], texts: list[prose.Prose]) -> None:
    """As in "Both arguments are (B, D)"."""
    common = next(filter(None, (shapes.shape_in(text.of_all) for text in texts)), None)
    for each in inputs:
        if each.shape is None and common and set(common) != {shapes.MORE}:
            each.shape = common
    if not any(each.shape for each in inputs) and inputs:  # "The SNR of waveforms of shape (B, T)"
        shape = shapes.shape_in(texts[0].unclaimed)
        inputs[0].shape = shape if shape and set(shape) != {shapes.MORE} else None


def _assume_by_purpose(name: str, inputs: list[Input]) -> None:
    """`dice(pred, target)` compares with a mask, and `kl(p, q)` two distributions."""
    for position, each in enumerate(inputs):
        is_target = position > 0 and has_word(each.name, meanings.TARGET)
        # With `sigmoid=False`, a Dice loss takes probabilities, whatever else it could take.
        each.is_doubtful = has_word(name, meanings.OVERLAP) and not has_word(each.name, "logits?")
        # "Estimated labels" and "ground truth labels" are real numbers in a regression.
        is_regression = has_word(name, meanings.REGRESSION) and not has_word(name, "class\\w*|top")
        is_estimate = has_word(each.name, meanings.PREDICTION) and not has_word(name, "accuracy")
        if each.domains[:3] == meanings.CLASSES and (is_regression or is_estimate):
            each.domains = ()
        if position == 0 and has_word(each.name, "weights?"):  # a layer's, and not a sample's
            each.domains = tuple(domain for domain in each.domains if domain != "nonnegative")
        if each.domains or each.is_optional:
            continue
        if has_word(name, meanings.OVERLAP):
            each.domains = ("binary", "labels") if is_target else ("unit",)
        elif is_target and (each.is_complemented or has_word(name, "focal")):
            each.domains = ("binary", "labels")
        elif has_word(name, meanings.ON_DISTRIBUTIONS) and each.name in ("p", "q"):
            each.domains = meanings.PROBABILITIES
        elif is_target and has_word(name, "hinge"):
            each.domains = ("sign", "labels")


def _ignored(description: Description) -> int | None:
    for option in (*description.parameters, *description.constructor):
        if has_word(option.name, "ignored?") and type(option.default) is int:
            return option.default if option.default < 0 else None
    return -100 if _IGNORED.search(" ".join([*description.docs, description.source])) else None


def _least(docs: list[str]) -> dict[str, int]:
    """As in "where C > 1"."""
    text = shapes.plain(" ".join(docs))
    least = {
        shapes.size_name(name): int(number) + (sign == ">")
        for name, sign, number in _BOUND.findall(text)
    }
    return least | ({"": 2} if _SAMPLES.search(text) else {})  # "" is the batch, by any name
