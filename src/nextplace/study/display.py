"""Paragraphs, tables and figures as HTML in which text is only ever text."""

import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from nextplace.study.table_text import ShownColumn

# MathJax would otherwise read a site named "$x$" as a formula.
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"
SIMULATED, PARTLY_SIMULATED = "Simulated", "Partly simulated"
ANSWER, BANNER = '<aside class="answer">', '<p class="banner">'  # The book moves these under the title.
SIMULATED_PEOPLE = (
    f"{BANNER}Results that bear the name of a public data set are real. "
    f'This study’s own people are <span class="simulated">{SIMULATED}</span></p>'
)
FORMATS = {"csv": "CSV", "tex": "LaTeX", "pdf": "PDF"}
SENTENCE_CHARACTERS = 45  # On a phone, each row of a table with longer texts than this becomes a card.
PHONE = "(max-width: 600px)"


class Picture(NamedTuple):
    """The address of a PNG and its size in pixels, with which the page keeps its place before it has loaded."""

    url: str
    width: int
    height: int


def paragraph(text: str, css_class: str = "finding", see: str | None = None) -> str:
    more = f' <a href="{quote(see)}.html">More</a>' if see else ""
    return f'<p class="{css_class} {NO_FORMULAS}">{_unbroken(text)}{more}</p>'


def answer(text: str) -> str:
    return f'{ANSWER}<p class="title">The answer</p>{paragraph(text)}</aside>'


def not_computed(reason: str) -> str:
    return paragraph(f"Not computed. {reason}", "not-computed")


def link(url: str, text: str) -> str:
    return f'<a href="{escape(url)}" download>{text}</a>'


def caption(text: str, badge: str, anchor: str, downloads: Sequence[str]) -> str:
    """`badge` says how much is simulated, if anything is."""
    opening = f'<span class="simulated">{badge}</span> ' if badge else ""
    links = [link(url, FORMATS[url.rpartition(".")[2]]) for url in downloads]
    links.append(f'<a href="#{anchor}" aria-label="Link to this result">Link</a>')
    return f'<figcaption>{opening}{escape(text)} <span class="take-away">{" ".join(links)}</span></figcaption>'


def result(anchors: Sequence[str], content: str) -> str:
    others = "".join(f'<span class="anchor" id="{anchor}"></span>' for anchor in anchors[1:])
    return f'<figure class="result {NO_FORMULAS}" id="{anchors[0]}">{others}{content}</figure>'


def image(wide: Picture, narrow: Picture | None, alt: str) -> str:
    """A figure that could not be redrawn for a phone keeps its size there, and scrolls."""
    html = f'<img alt="{escape(alt)}" src="{escape(wide.url)}" width="{wide.width}" height="{wide.height}">'
    if narrow:
        size = f'width="{narrow.width}" height="{narrow.height}"'
        return f'<picture><source media="{PHONE}" srcset="{escape(narrow.url)}" {size}>{html}</picture>'
    return f'<div class="scroller" tabindex="0">{html}</div>'


def folded(html: str) -> str:
    return f'<details class="numbers"><summary>Show the numbers</summary>{html}</details>'


def table(columns: list[ShownColumn], sections: bool = False) -> str:
    """With `sections`, the labels head each run of rows instead of taking a column."""
    labels = [column for column in columns if sections and column.kind == "label"]
    columns = columns[len(labels) :]
    titles = ["\n".join(parts) for parts in zip(*(column.values for column in labels), strict=True)]
    is_cards = any(len(value) > SENTENCE_CHARACTERS for column in columns for value in column.values)
    body = []
    for row, cells in enumerate(zip(*(_cells(column, is_cards) for column in columns), strict=True)):
        if titles and (row == 0 or titles[row] != titles[row - 1]):
            body.append(f'<tr class="section"><th colspan="{len(columns)}">{_lines(titles[row])}</th></tr>')
        body.append(f"<tr>{''.join(cells)}</tr>")
    head = "".join(f'<th class="{column.kind}">{_lines(column.heading)}</th>' for column in columns)
    opening = '<table class="sentences">' if is_cards else "<table>"
    html = f"{opening}<thead><tr>{head}</tr></thead><tbody>{''.join(body)}</tbody></table>"
    return f'<div class="scroller" tabindex="0">{html}</div>'


def _cells(column: ShownColumn, is_card: bool) -> list[str]:
    tag = "th" if column.kind == "label" else "td"
    bounds = [f' <span class="bounds">{interval}</span>' if interval else "" for interval in column.bounds]
    opening = (
        f'<{tag} class="{column.kind}" data-heading="{escape(column.heading)}">'
        if is_card
        else f'<{tag} class="{column.kind}">'
    )
    return [
        f"{opening}{_lines(value)}{interval}</{tag}>" for value, interval in zip(column.values, bounds, strict=True)
    ]


def _lines(text: str) -> str:
    """The style sheet breaks the lines, since a `br` would break the row too when the table is copied."""
    lines = [*map(_unbroken, text.splitlines())]
    return " ".join(f'<span class="line">{line}</span>' for line in lines) if len(lines) > 1 else "".join(lines)


def _unbroken(text: str) -> str:
    """Escape the text, and keep an interval, a date, or a number with its unit on one line."""
    whole = r"\[[^][ ]+, [^][ ]+\]|\d{4}-\d\d-\d\d|\d[\d.,]* (m|h|min)\b"
    return re.sub(whole, r'<span class="unbroken">\g<0></span>', escape(text))
