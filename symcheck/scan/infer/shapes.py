"""Reads the shapes that people write: `(B, C, *)`, `[batch, dim]`, `B x D`, `BNH[WD]`, `"b d"`."""

from __future__ import annotations

import keyword
import re

from ..usage.signature import Shape

MORE = "*"  # stands for any number of further axes
_MARKUP = re.compile(r":\w+:|\\(?:text|mathrm)|[`$\\{}]")
_BRACKETS = re.compile(r"[(\[]((?:[^()\[\]]|\[[^\[\]]*\]|\([^()]*\))*)[)\]]")
_CROSSES = re.compile(r"\b\w+(?: [x×] \w+)+\b|\b(?:[A-Z]|\d+)(?:[x×](?:[A-Z]|\d+))+\b")
_LETTERS = re.compile(r"\b([BN][BCDHKLNTVW1-9]{0,4})(?:[\[(]([A-Z]+)[\])]|\b)")
_VECTOR = re.compile(r"\b(?:vector|1-?[dD] tensor)\b(?:[^.;]*? of (?:length|size) (\w+))?")
_FACTOR = re.compile(r"[A-Za-z]\w*|\d+")
_ABOUT_SHAPE = re.compile(r"(?:shape[sd]?|size|dimensions?)\W*(?:of|is|be|should be)?\W*$", re.I)
_SIZE_LIKE = re.compile(r"[A-Z]|[bnd]|bs|bsz|batch|(?:n|num)_\w+|\w+_(?:size|len|length|dim)")
_NOT_AN_AXIS = re.compile(
    r"(?i)\w*tensor|torch|optional|default|float\d*|int\d*|bool|long|str|list|none|inf|true|false"
    r"|and|or|the|of|eg|ie|required|[xyz][12]|[xy]_?(?:min|max)"
)
_BATCH = re.compile(r"bs|bsz|batch|batch_?size|n_batch|n_samples|num_samples|minibatch")
# Names that mean something else in a spec.
_TAKEN = {"sizes", "grad", "after", "state", "finite", "abs", "len", "int", "bool", "float"}


def plain(text: str) -> str:
    """Without the markup of reST, Markdown and TeX."""
    return _MARKUP.sub("", re.sub(r"\\ldots|\.\.\.", "…", text.replace("\\times", "x")))


def shape_in(text: str) -> Shape | None:
    """The first shape in a description."""
    found: list[tuple[int, Shape | None]] = []
    for match in _BRACKETS.finditer(text):
        before = text[: match.start()]
        is_announced = bool(_ABOUT_SHAPE.search(before))
        if is_announced or not re.search(r"\w$", before) or before.endswith(("Tensor", "Size")):
            found.append((match.start(), _listed(match[1], is_announced)))
    for match in _CROSSES.finditer(text):
        found.append((match.start(), _axes(re.split(r" [x×] |(?<=[A-Z\d])[x×]", match[0]))))
    for match in _LETTERS.finditer(text):
        letters, optional = match[1], match[2] or ""
        if len(letters) >= 3 or (optional and _ABOUT_SHAPE.search(text[: match.start()])):
            letters += optional[:1] * (len(letters) == 1)
            is_distinct = len(set(letters)) == len(letters)
            shape = _axes([*letters, *[MORE] * (len(match[1]) > 1 and bool(optional))])
            found.append((match.start(), shape if is_distinct else None))
    shapes = [shape for _, shape in sorted(found, key=lambda pair: pair[0]) if shape]
    if not shapes and (match_ := _VECTOR.search(text)) and match_[1]:
        return _axes([match_[1]])
    return shapes[0] if shapes else None


def jaxtyping_shape(axes: str) -> Shape | None:
    """The shape that `Float[Tensor, "*batch n 2*d"]` gives."""
    parts = [part.rpartition("=")[2].lstrip("#?") for part in axes.split()]
    parts = [MORE if part.startswith(("*", "...")) else part for part in parts]
    return _axes([f"any{k}" if part[:1] == "_" else part for k, part in enumerate(parts)])


def size_name(word: str) -> str:
    name = word.lower()
    name = "b" if _BATCH.fullmatch(name) else name
    return f"{name}_" if keyword.iskeyword(name) or name in _TAKEN else name


def _listed(content: str, is_announced: bool) -> Shape | None:
    content = re.sub(r"\[\s*,[^\]]*\]", ", *", content)  # (b, h, w[, d])
    parts = [part.strip() for part in re.split(r",| [x×] ", content) if part.strip()]
    if not is_announced:
        is_range = all(re.fullmatch(r"[-+\d.e]+", part) for part in parts[:1])
        is_range &= not any(_SIZE_LIKE.fullmatch(part) for part in parts[1:]) or parts[:1] == ["0"]
        is_remark = "," not in content and len(parts) == 1 and not _SIZE_LIKE.fullmatch(parts[0])
        if is_range or is_remark or any(re.search(r"[a-z] [a-z]", part) for part in parts):
            return None
    return _axes(parts)


def _axes(parts: list[str]) -> Shape | None:
    axes = [axis_in(part) for part in parts]
    return None if None in axes else tuple(filter(None, axes))


def axis_in(text: str) -> str | None:
    text = text.partition("=")[0].strip()
    if text.startswith(("*", "...", "…")) or text.endswith("…"):
        return MORE
    text = re.sub(r"(?<=[A-Za-z]) (?=[A-Za-z])", "_", text).replace("'", "2")
    text = re.sub(r"\b(\d+)(?=[A-Za-z])", r"\1*", text).replace("-", "+-")
    terms: list[str] = []
    for term in text.split("+"):
        factors = [factor.strip() for factor in term.split("*")]
        if re.fullmatch(r"-\s*\d+", term.strip()) and terms:
            terms.append(term.replace(" ", ""))
        elif all(_FACTOR.fullmatch(f) and not _NOT_AN_AXIS.fullmatch(f) for f in factors):
            terms.append(" * ".join(map(size_name, factors)))
        else:
            return None
    return None if terms == ["0"] else " + ".join(terms)
