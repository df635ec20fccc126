"""MyST Markdown turned into the plain Markdown that Jupyter shows, with references spelt out."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from ..compendium import BOOK, ROOT

ROLE = re.compile(r"\{([a-z:]+)\}`([^`]+)`")
GLUE = re.compile(r"\{glue(?::text)?\}`([^`]+)`")
EQUATION_END = r"\$\$ *\(([\w-]+)\)"
FIGURE_NAME = r'"(fig-[a-z0-9-]+)"'
DIRECTIVE = re.compile(r"^(:{3,}|`{3,})\{([\w-]+)\} *(.*)\n(?::[\w-]+:.*\n)*((?s:.*?))^\1$", re.MULTILINE)


def with_glue(text: str, values: Mapping[str, str]) -> str:
    """The text with each glued value in the place of its role."""

    def value(role: re.Match[str]) -> str:
        if role[1] not in values:
            raise RuntimeError(f"The prose quotes {role[1]!r}, which no cell has glued.")
        return values[role[1]]

    return GLUE.sub(value, text)


def plain_markdown(text: str) -> str:
    """The text without directives, labels and roles, except for those that quote glued values."""
    text = re.sub(r"^\([\w-]+\)=\n", "", text, flags=re.MULTILINE)
    text = re.sub(rf"\n?{EQUATION_END}", lambda end: f" \\tag{{{_numbers().get(end[1], '')}}}\n$$", text)
    return ROLE.sub(_role, DIRECTIVE.sub(_directive, text))


def references(text: str) -> list[str]:
    """The works that a text cites, each as a line of Markdown."""
    from pybtex.style.formatting.plain import Style  # the style of the book's bibliography

    cited = {key for role, keys in ROLE.findall(text) if role.startswith("cite") for key in _split(keys)}
    entries = Style().format_entries([_bibliography()[key] for key in sorted(cited)])
    return [entry.text.render_as("markdown") for entry in entries]


def _directive(found: re.Match[str]) -> str:
    _, kind, title, body = found.groups()
    body = DIRECTIVE.sub(_directive, body).strip()
    if kind == "table":
        return f"{title}\n\n{body}"
    lines = [f"**{title or kind.capitalize()}**", "", *body.splitlines()]
    return "\n".join(f"> {line}".rstrip() for line in lines)


def _role(found: re.Match[str]) -> str:
    role, target = found.groups()
    if role.startswith("glue"):
        return found[0]
    explicit = re.fullmatch(r"(?s)(.+?)\s*<.+>", target)
    if explicit:
        return explicit[1]
    if role == "cite:t":
        return "; ".join(f"{authors} ({year})" for authors, year in map(_author_and_year, _split(target)))
    if role.startswith("cite"):
        works = "; ".join(f"{authors}, {year}" for authors, year in map(_author_and_year, _split(target)))
        return f"({works})"
    if role == "pdf":
        return target
    if role == "eq":
        return f"({_numbers().get(target, target)})"
    if role == "numref":
        return f"Figure {_numbers().get(target, '')}".strip()
    if role in ("doc", "ref"):
        return f"“{_titles().get(target.split('/')[-1], target)}”"
    return f"`{target.lstrip('~')}`"


def _split(keys: str) -> list[str]:
    return [key.strip() for key in keys.split(",")]


def _author_and_year(key: str) -> tuple[str, str]:
    entry = _bibliography()[key]
    people = entry.persons.get("author") or entry.persons["editor"]
    names = [" ".join(map(str, person.rich_prelast_names + person.rich_last_names)) for person in people]
    authors = " and ".join(names) if len(names) < 3 else f"{names[0]} et al."
    return authors, entry.fields["year"]


@cache
def _bibliography() -> Any:
    from pybtex.database import parse_string

    return parse_string((BOOK / "references.bib").read_text("utf-8"), "bibtex").entries


@cache
def _sources() -> dict[str, str]:
    """The pages' texts, in the order of the contents."""
    order = re.findall(r"(?:root|file): book/(\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
    texts = {path.stem: path.read_text("utf-8") for path in [*BOOK.glob("*.py"), *BOOK.glob("*.md")]}
    return {name: texts[name] for name in [*order, *texts] if name in texts}


@cache
def _numbers() -> dict[str, str]:
    """Each equation's and figure's number, as the site gives it."""
    numbers = {}
    for chapter, text in enumerate(_sources().values()):
        for pattern in (EQUATION_END, FIGURE_NAME):
            labels = dict.fromkeys(re.findall(pattern, text))
            for number, label in enumerate(labels, 1):
                numbers[label] = f"{chapter}.{number}" if chapter else str(number)  # the front page has none
    return numbers


@cache
def _titles() -> dict[str, str]:
    """The titles of pages and of labelled sections."""
    titles = {}
    for name, text in _sources().items():
        prose = re.sub(r"(?m)^# ?", "", text) if text.startswith(("# %%", "# ---")) else text
        titles[name] = next(iter(re.findall(r"(?m)^# (.+)", prose)), name)
        titles |= dict(re.findall(r"(?m)^\(([\w-]+)\)=\n+#+ (.+)", prose))
    return titles
