"""The article kind: a news story or a post."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from pagewarden.extraction.claims import CORROBORATING, Candidate, Claim, Ruling, Value
from pagewarden.extraction.documents.data import Origin
from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.heading import around_heading, main_headings, titles
from pagewarden.extraction.documents.nodes import children, lineage, names_of, text_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import why_unseen
from pagewarden.extraction.fields import Context, Field, Kind
from pagewarden.extraction.kinds.article import WORDS
from pagewarden.extraction.parsers import parse_text
from pagewarden.extraction.witnesses.declared import declared, main_things, meta
from pagewarden.extraction.witnesses.layout import heading
from pagewarden.extraction.witnesses.lines import claim_in_line, own_lines
from pagewarden.extraction.witnesses.main_text import main_text, text_notes
from pagewarden.extraction.witnesses.named import named
from pagewarden.extraction.witnesses.rules import declared_then_shown, shown_wins
from pagewarden.extraction.witnesses.state import state
from pagewarden.values.likeness import likeness, split_url, tokens
from pagewarden.values.text import clean_text, text_key
from pagewarden.values.vocabulary import fold, load, matcher

_TYPES = frozenset(load(WORDS)["schema_types"])
_LONGEST_NAMES = 150
_LONGEST_DATELINE = 120
_BYLINE_END = re.compile(r" [|·•–—-] | on \w+ \d|,? \d")
_WORDS_IN_A_NAME = range(2, 5)
_BYLINE_STRENGTH = 0.7
_NEAR = 0.45
_BREADCRUMB_DEPTH = 3
_MOST_HEADINGS = 12
_NEARLY_THE_SAME = 0.8
_PARAGRAPH = 150
_FEWEST_PARAGRAPHS = 3
_DECLARED = 0.88


def _parse_author(raw: object, page: Page) -> str | None:
    """Without the "By" before it. An address or a handle is no name."""
    text = parse_text(raw, page) or ""
    words = text.split()
    for count in (2, 1):
        if fold(" ".join(words[:count])).rstrip(":") in map(fold, load(WORDS)["by"]):
            text = " ".join(words[count:])
            break
    is_name = any(map(str.isalpha, text)) and not re.search(r"://|^[@/#]|\{\{", text) and len(text) <= _LONGEST_NAMES
    return text.strip(" ,") if is_name and fold(text) not in load(WORDS)["nobody"] else None


def _same_people(names: Value) -> Hashable:
    return tokens(str(names)) - set(load(WORDS)["and"])


def _declared_authors(context: Context, field: Field) -> Iterator[Claim]:
    for thing in main_things(context):
        data = [author.first("name") or author for author in thing.all("author") or thing.all("creator")]
        names = dict.fromkeys(str(name) for datum in data if (name := field.parse(datum.value, context.page)))
        if names:
            strength = 1 if thing.origin.source == "json-ld" else 0.85
            yield Claim("declared", ", ".join(names), data[0].origin, f"author: {', '.join(names)}", strength)


def _byline(context: Context, field: Field) -> Iterator[Claim]:
    """ "By Ada Lovelace": the word, and then only names."""
    for line in own_lines(context.page, _NEAR):
        if not matcher(WORDS, "by").match(line.folded):
            continue
        names = str(field.parse(_BYLINE_END.split(line.text)[0], context.page) or "")
        people = re.split(rf" ?, | (?:&|{'|'.join(load(WORDS)['and'])}) ", names)
        if all(len(each.split()) in _WORDS_IN_A_NAME and _is_capitalised(each) for each in people):
            yield claim_in_line(line, ", ".join(people), _BYLINE_STRENGTH)
            return


def _is_capitalised(name: str) -> bool:
    return name[0].isupper() and name.split()[-1][0].isupper()


def _dateline(context: Context, field: Field) -> Iterator[Claim]:
    """The nearest date that is not called an update."""
    page = context.page
    for line in own_lines(page, _NEAR):
        if len(line.text) > _LONGEST_DATELINE:
            continue
        if matcher(WORDS, "updated").search(f"{line.caption} {line.folded}"):
            continue
        stamp = line.node.css_first("time[datetime]")
        if stamp is not None and (day := field.parse(stamp.attrs.sget("datetime"), page)):
            yield Claim("layout", day, Origin("dom", (), stamp, "datetime"), line.text, _BYLINE_STRENGTH)
            return
        if day := field.parse(line.text, page):
            yield claim_in_line(line, day, _BYLINE_STRENGTH)
            return


def _headline(context: Context, field: Field) -> Iterator[Claim]:
    """News sites put an h1 for search engines in the breadcrumb, and show the headline in a lesser heading."""
    page = context.page
    stated = [*titles(page), *(thing.text("headline") for thing in main_things(context)[:1])]
    around = (each for node in main_headings(page)[:1] for each in islice(lineage(node), _BREADCRUMB_DEPTH))
    if not any(each.tag in ("nav", "li") or "bread" in names_of(each) for each in around):
        yield from heading(context, field)
        return
    parts = (part for node in page.body.css(":is(h1, h2)")[:_MOST_HEADINGS] for part in (*children(node), node))
    for part in parts:
        text = text_of(part)
        is_stated = any(likeness(text, title) >= _NEARLY_THE_SAME for title in stated)
        if is_stated and part.mem_id not in around_heading(page) and not why_unseen(page, part):
            yield Claim("layout", clean_text(text), Origin("dom", node=part), text, _BYLINE_STRENGTH)
            return


def _author_rule(context: Context, rivals: Sequence[Candidate]) -> Ruling | None:
    """Templates declare the publisher as the author of everything, so a person in the byline outranks it."""
    page = context.page
    publishers = [page.meta("og:site_name"), *(thing.text("publisher.name") for thing in main_things(context))]
    site = text_key(" ".join([split_url(page.snapshot.url).hostname or "", *publishers]))
    people = [rival for rival in rivals if text_key(str(rival.value)) not in site]
    is_signed = any(rival.strength("layout") >= _BYLINE_STRENGTH for rival in people)
    return declared_then_shown(context, people if is_signed else rivals)


def _recognise(context: Context) -> float:
    """Publishing tools declare any page an article, so the plain type counts for less than a product or a job."""
    page = context.page
    if any(thing.types & _TYPES - {"article"} for thing in main_things(context)):
        return _DECLARED
    paragraphs = sum(len(line) >= _PARAGRAPH for line in prose(page).text.split("\n"))
    says_so = page.meta("og:type").lower() == "article" or any(thing.types & _TYPES for thing in things(page))
    signs = says_so + sum(bool(context.verdict(name).winner) for name in ("author", "date_published"))
    return (0, 0.3 * says_so, 0.58, 0.68)[signs] if paragraphs >= _FEWEST_PARAGRAPHS or main_things(context) else 0


KIND = Kind(
    name="article",
    schema_types=_TYPES,
    state_keys=frozenset(["author", "authors", "byline", "publishedat", "datepublished", "publishdate"]),
    recognise=_recognise,
    could_beat=lambda _, score: score < _DECLARED,
    fields=(
        Field(
            name="title",
            weight=3,
            required=True,
            declared=(declared("headline", "name"), meta("og:title", strength=0.5)),
            state=(state("headline", "title", strength=CORROBORATING),),
            layout=(_headline,),
            rule=shown_wins,
        ),
        Field(
            name="author",
            parser=_parse_author,
            key=_same_people,
            declared=(
                _declared_authors,
                meta("article:author", "author", "parsely-author", "dc.creator", strength=0.6),
            ),
            state=(state("author.name", "authorName", "author", "byline", strength=CORROBORATING),),
            layout=(_byline, named(WORDS, "author")),
            rule=_author_rule,
        ),
        Field(
            name="date_published",
            declared=(
                declared("datePublished"),
                meta("article:published_time", "citation_publication_date", "dc.date.issued", "pubdate", "date"),
            ),
            state=(state("datePublished", "publishedAt", "publishDate", "firstPublished"),),
            layout=(_dateline,),
            rule=declared_then_shown,
        ),
        Field(name="text", layout=(main_text,), key=str, weight=0, text_notes=text_notes),
    ),
)
