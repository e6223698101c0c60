"""The job kind: one offer of work."""

import re
from collections.abc import Iterator

from pagewarden.extraction.claims import CORROBORATING, Claim
from pagewarden.extraction.documents.data import Origin
from pagewarden.extraction.documents.heading import heading_text, titles
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.fields import Context, Field, Identity, Kind
from pagewarden.extraction.kinds.job import WORDS, pay
from pagewarden.extraction.kinds.job.company import without_link_words
from pagewarden.extraction.parsers import Parser, parse_currency, parse_text
from pagewarden.extraction.witnesses.declared import declared, main_things
from pagewarden.extraction.witnesses.layout import heading, labelled
from pagewarden.extraction.witnesses.lines import claim_in_line, own_lines
from pagewarden.extraction.witnesses.named import named
from pagewarden.extraction.witnesses.rules import declared_then_shown
from pagewarden.extraction.witnesses.state import item_records, state
from pagewarden.values.salary import salary_period
from pagewarden.values.vocabulary import fold, load, matcher, meaning, meanings

_LONGEST_NAME = 120
_MOST_PLACES = 10
_TITLE_BREAK = re.compile(r" [-–—|·•] ")
# A label outranks a class name even when no colon marks it as one.
_LABEL_STRENGTH = 0.85
_SIGN_STRENGTH = 0.55
_NEAR = 0.5
_LONGEST_SECTION_TITLE = 40
_DECLARED, _BY_SIGNS = 0.96, 0.82


def _parse_name(raw: object, page: Page) -> str | None:
    """A name has letters, and is neither an address nor one more label."""
    text = parse_text(raw, page) or ""
    is_name = any(map(str.isalpha, text)) and len(text) <= _LONGEST_NAME and not text.startswith("http")
    return text if is_name and not matcher(WORDS, "labels").fullmatch(fold(text)) else None


def _parse_employment(raw: object, _page: Page) -> str | None:
    """Several types are given in one fixed order."""
    said = meanings(fold(raw), "jobs", "employment") if isinstance(raw, str) else []
    return ", ".join(each for each in load("jobs")["employment"] if each in said) or None


def _declared_employment(context: Context, field: Field) -> Iterator[Claim]:
    for thing in main_things(context):
        data = thing.all("employmentType")
        written = ", ".join(datum.scalar for datum in data)
        if value := field.parse(written, context.page):
            yield Claim("declared", value, data[0].origin, f"employmentType: {written}")


def _employment_badge(context: Context, field: Field) -> Iterator[Claim]:
    for line in own_lines(context.page, _NEAR):
        parts = re.split(r" ?[|·•,/] ?", line.folded)
        badges = ", ".join(part for part in parts if meaning(part, "jobs", "employment"))
        if value := field.parse(badges, context.page):
            yield claim_in_line(line, value, _SIGN_STRENGTH)


def _declared_places(context: Context, _field: Field) -> Iterator[Claim]:
    """The towns; for a job that names none, `Remote` if it is, or else the regions or countries."""
    for thing in main_things(context):
        remote = [each for each in thing.all("jobLocationType") if each.scalar.upper() == "TELECOMMUTE"]
        paths = ("address.addressLocality", "address", "name", "address.addressRegion", "address.addressCountry")
        for path in (*(f"jobLocation.{path}" for path in paths), "jobLocation"):
            if remote and path.endswith("Region"):
                yield Claim("declared", "Remote", remote[0].origin, "jobLocationType: TELECOMMUTE")
                break
            data = [datum for datum in thing.all(path) if _parse_name(datum.value, context.page)]
            if places := sorted({_parse_name(datum.value, context.page) or "" for datum in data}):
                yield Claim("declared", "; ".join(places[:_MOST_PLACES]), data[0].origin, f"jobLocation: {places[0]}")
                break


def _company_in_title(context: Context, field: Field) -> Iterator[Claim]:
    """From a title that reads "<the heading> at <company>"."""
    page, job = context.page, heading_text(context.page)
    for title in titles(page) if job else ():
        word, _, rest = title.partition(job)[2].strip().partition(" ")
        if word in load(WORDS)["at"] and (company := field.parse(_TITLE_BREAK.split(rest)[0], page)):
            may_hold_a_place = " in " in str(company)
            strength = CORROBORATING if may_hold_a_place else _SIGN_STRENGTH
            yield Claim("layout", company, Origin("meta", ("title",)), title, strength)


def _posted_line(context: Context, field: Field) -> Iterator[Claim]:
    for line in own_lines(context.page):
        says_posted = len(line.text) <= _LONGEST_NAME and matcher(WORDS, "labels", "posted").match(line.folded)
        if says_posted and (day := field.parse(line.text, context.page)):
            yield claim_in_line(line, day, _SIGN_STRENGTH)


def _recognise(context: Context) -> float:
    page = context.page
    if main_things(context):
        return _DECLARED
    short = [line.folded for line in own_lines(page) if len(line.text) <= _LONGEST_SECTION_TITLE]
    can_apply = any(matcher(WORDS, "apply").match(line) for line in short)
    sections = {found[0] for line in short if (found := matcher(WORDS, "sections").search(line))}
    in_address = bool(matcher("lists", "links", "of", "job").search(page.snapshot.url.lower()))
    if not sections or not (can_apply or in_address):
        return 0
    facts = sum(bool(context.verdict(name).winner) for name in ("company", "location", "employment_type"))
    signs = can_apply + in_address + min(2, len(sections)) + min(2, facts)
    return _BY_SIGNS if signs > 3 else 0.45 if signs == 3 and in_address else 0


def _pay_field(name: str, parser: Parser | None = None) -> Field:
    return Field(
        name=name,
        parser=parser,
        declared=(pay.declared_pay,),
        state=(pay.recorded_pay,),
        layout=(pay.visible_pay,),
        checks=(pay.fits_the_shown_pay,) if name == "currency" else (),
    )


KIND = Kind(
    name="job",
    identity=Identity("title", declared_code=("identifier.value", "identifier"), traits=("company",)),
    schema_types=frozenset(("jobposting",)),
    state_keys=frozenset(load(WORDS)["state_keys"]),
    recognise=_recognise,
    could_beat=lambda context, score: score < (_DECLARED if main_things(context) else _BY_SIGNS),
    recognise_data=lambda context: _DECLARED if main_things(context) else 0.7 * bool(item_records(context)),
    fields=(
        Field(
            name="title",
            weight=3,
            required=True,
            declared=(declared("title", "name"),),
            state=(state("jobTitle", "title", "name", strength=CORROBORATING),),
            layout=(heading,),
        ),
        Field(
            name="company",
            weight=2,
            parser=_parse_name,
            declared=(declared("hiringOrganization.name", "hiringOrganization"),),
            state=(state("companyName", "company.name", "employer.name", "company", "employer"),),
            layout=(
                without_link_words(labelled(WORDS, "labels", "company", strength=_LABEL_STRENGTH)),
                without_link_words(named(WORDS, "company")),
                _company_in_title,
            ),
            rule=declared_then_shown,
        ),
        Field(
            name="location",
            parser=_parse_name,
            declared=(_declared_places,),
            state=(state("location.name", "location.city", "locationName", "location", "city"),),
            layout=(labelled(WORDS, "labels", "location", strength=_LABEL_STRENGTH), named(WORDS, "location")),
            rule=declared_then_shown,
        ),
        _pay_field("salary_min"),
        _pay_field("salary_max"),
        _pay_field("currency", parse_currency),
        _pay_field("salary_period", lambda raw, _: salary_period(raw)),
        Field(
            name="employment_type",
            parser=_parse_employment,
            declared=(_declared_employment,),
            state=(state("employmentType", "jobType", "commitment"),),
            layout=(labelled(WORDS, "labels", "employment", strength=_LABEL_STRENGTH), _employment_badge),
        ),
        Field(
            name="date_posted",
            declared=(declared("datePosted"),),
            state=(state("datePosted", "postedAt", "postedDate", "publishedAt", "firstPublished"),),
            layout=(labelled(WORDS, "labels", "posted"), _posted_line),
        ),
    ),
)
