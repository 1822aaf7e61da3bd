"""Cuts a docstring or comment into what it says of each parameter."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from .shapes import plain

_SECTION = re.compile(r"\s*(?:(Returns?|Yields|Raises|Examples?|References?|Output)\b:*|:r\w+:.*)$")
_RESUMING = re.compile(r"\s*(?:Args|Arguments|Parameters|Shapes?|Inputs?|Notes?):*$|\s*:param")
_OF_ALL = re.compile(r"\b(?:both|all|each|every|inputs|arguments|tensors)\b", re.I)
_SENTENCE_END = re.compile(r"(?<=[\w)\]])(?<!e\.g)(?<!i\.e)[.;](?:\s+|$)|\n\n")
_JOINED = re.compile(r"\s*(?:,|and|, and|or|/|&)\s*(?:the\s+)?")
_COMMON_WORDS = {"a", "an", "of", "is", "same", "all", "to"}  # names only where they are quoted
_QUOTED = "\0"


@dataclass
class Prose:
    entries: dict[str, str] = field(default_factory=dict)  # as in "logits: (N, C) scores"
    mentions: dict[str, str] = field(default_factory=dict)  # as in "... and `mask` is boolean"
    of_all: str = ""  # as in "Both arguments are (B, D)"
    unclaimed: str = ""  # the sentences that name no parameter
    has_lists: bool = False


def read(text: str, names: Sequence[str]) -> Prose:
    prose = Prose(
        has_lists=re.search(r"(?i)\b(lists?|sequences? of|tuples? of)\b", text) is not None
    )
    if not names:
        return prose
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    marked = re.sub(rf"`+({any_name})`+", rf"{_QUOTED}\1", _about_arguments(text))
    name = rf"{_QUOTED}?\b(?:{any_name})\b"
    # A list of names, perhaps a type in brackets, then a colon or a dash.
    heading = re.compile(rf"({name}(?:\s*(?:,|and|/)\s*{name})*)\s*(\(.*?\))?\s*(?::|--| - )", re.I)
    spelling = {each.lower(): each for each in names} | {each: each for each in names}
    rest = []
    for block in _blocks(plain(re.sub(r":(?:param|type)(?: [\w.]+(?= \w+:))? ", "", marked))):
        headings = list(heading.finditer(block))
        is_other_entry = re.match(r"[\s*-]*\w+\s*(?:\(.*?\))?\s*:", block)
        if headings or not is_other_entry or re.match(r"(?i)\W*(shapes?|inputs)\b", block):
            rest.append(block[: headings[0].start()] if headings else block)
        for match, following in zip(headings, [*headings[1:], None]):
            said = f"{match[2] or ''} {block[match.end() : following and following.start()]}"
            for word in re.findall(rf"\b(?:{any_name})\b", match[1], re.I):
                key = spelling.get(word) or spelling[word.lower()]
                prose.entries[key] = f"{prose.entries.get(key, '')} {said}".replace(_QUOTED, "")
    for sentence in _SENTENCE_END.split("\n\n".join(rest)):
        _read_sentence(sentence, names, prose)
    return prose


def choices(name: str, docs: Sequence[str]) -> list[str]:
    """The words in quotes, as in `mode: 'binary' or 'multiclass'`."""
    entries = (read(doc, [name]).entries.get(name, "") for doc in docs)
    return list(dict.fromkeys(re.findall(r"""['"]([\w-]+)['"]""", " ".join(entries))))


def _about_arguments(text: str) -> str:
    """Without the sections on results, errors and examples."""
    kept, is_skipping = [], False
    for line in text.splitlines():
        is_skipping = bool(_SECTION.match(line)) or (is_skipping and not _RESUMING.match(line))
        if not is_skipping and not re.match(r"\s*(>>>|\.\.\.|-{3,}|Returns?:)", line):
            kept.append("" if re.fullmatch(r"\s*[A-Z]\w+:*", line) else line)
    return "\n".join(kept)


def _blocks(text: str) -> list[str]:
    """Paragraphs, and list entries with the deeper lines under them, each on one line."""
    blocks: list[str] = []
    depth = -1
    for line in text.splitlines():
        indent = len(line) - len(line.lstrip())
        starts_entry = re.match(r"\s*(?:[-*] |[\w\0, ]+?\s*(?:\(.*?\))?\s*(?::|--))", line)
        if not line.strip():
            depth = -1
        elif depth < 0 or indent < depth or (starts_entry and indent == depth):
            blocks.append(line.strip())
            depth = indent
        else:
            blocks[-1] += f" {line.strip()}"
    return blocks


def _read_sentence(sentence: str, names: Sequence[str], prose: Prose) -> None:
    """What follows a name is said of it, and of the names that are joined to it by "and"."""
    forms = {name.removesuffix("s"): name for name in names if len(name) > 3}
    forms |= {f"{name}s": name for name in names if len(name) > 3}
    forms |= {form.title(): name for form, name in forms.items()} | {name: name for name in names}
    spelt = (f"{_QUOTED}{'?' * (form not in _COMMON_WORDS)}{re.escape(form)}" for form in forms)
    mentions = [
        match
        for match in re.finditer(rf"(?<![\w-])(?:{'|'.join(spelt)})(?![\w-])", sentence)
        if sentence.count("(", 0, match.start()) <= sentence.count(")", 0, match.start())
    ]
    said = ""
    for match, following in reversed(list(zip(mentions, [*mentions[1:], None]))):
        between = sentence[match.end() : following and following.start()]
        said = said if following and _JOINED.fullmatch(between) else between
        name = forms[match[0].lstrip(_QUOTED)]
        prose.mentions[name] = f"{prose.mentions.get(name, '')} {said}."
    opening = sentence[: mentions[0].start()] if mentions else sentence
    prose.unclaimed += f" {sentence}." * (not mentions)
    if _OF_ALL.search(opening) or (len(names) == 1 and not mentions):
        prose.of_all += f" {opening}."
    elif match_ := re.search(r"\b(?:both|all|each)\b.*", sentence):
        prose.of_all += f" {match_[0]}." * (len(mentions) != 1)
