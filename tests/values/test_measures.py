from decimal import Decimal

import pytest

from pagewarden.values.area import find_areas
from pagewarden.values.boolean import parse_bool
from pagewarden.values.gtin import parse_gtin
from pagewarden.values.locale import SiteLocale
from pagewarden.values.number import parse_number
from pagewarden.values.salary import parse_salary


@pytest.mark.parametrize(
    ("text", "areas"),
    [
        ("85,5 m²", [("85.5", "m2")]),
        ("1.200m2", [("1200", "m2")]),
        ("2,205 sq. ft (205 sq m)", [("2205", "sqft"), ("205", "m2")]),
        ("0.25 acres", [("0.25", "acre")]),
        ("65.2㎡", [("65.2", "m2")]),
        ("54 кв. м", [("54", "m2")]),
        ("Flat 2 - 70 m²", [("70", "m2")]),
        ("3 000 €/m²", []),
        ("200 m to the beach", []),
        ("5 m 20", []),
        ("85", []),
    ],
)
def test_an_area_needs_its_unit(text, areas):
    assert [(str(area.value), area.unit) for area in find_areas(text) if not area.is_range] == areas


@pytest.mark.parametrize("text", ["50-70 m²", "50 m² bis 70 m²"])
def test_a_range_of_areas_is_flagged(text):
    assert {area.is_range for area in find_areas(text)} == {True}


@pytest.mark.parametrize(
    ("text", "tag", "pay"),
    [
        ("£40,000 - £50,000 per annum", "en-GB", (40000, 50000, "GBP", "year")),
        ("$20/hr - $25/hr", "en-US", (20, 25, "USD", "hour")),
        ("$120k–150k", "en", (120000, 150000, None, None)),
        ("50-80.000 Kč měsíčně", "cs-CZ", (50000, 80000, "CZK", "month")),
        ("Entre 35 000 et 40 000 € brut par an", "fr", (35000, 40000, "EUR", "year")),
        ("bis zu 60.000 € im Jahr", "de", (None, 60000, "EUR", "year")),
        ("From €3,000 a month", "en", (3000, None, "EUR", "month")),
        ("月給25万円", "ja-JP", (250000, 250000, "JPY", "month")),
        ("£30,000, 40 hours a week", "en-GB", (30000, 30000, "GBP", None)),
        ("£30,000 plus a £2,000 bonus", "en-GB", None),
        ("Competitive", "en", None),
        ("40 - 50", "en", None),
    ],
)
def test_pay_has_only_the_parts_that_are_stated(text, tag, pay):
    salary = parse_salary(text, SiteLocale(*tag.split("-")))
    assert (salary and (salary.low, salary.high, salary.currency, salary.period)) == pay


@pytest.mark.parametrize(
    ("text", "language", "number"),
    [
        ("1,204 reviews", "en", "1204"),
        ("1,204", "de", "1.204"),
        ("12.5", "de", "12.5"),
        ("−3 °C", None, "-3"),
        ("٤٢", None, "42"),
        ("1,204", None, None),
        ("3 of 5", "en", None),
        ("1.2.3", "en", None),
    ],
)
def test_a_number_is_settled_by_the_language_or_refused(text, language, number):
    assert parse_number(text, SiteLocale(language)) == (number and Decimal(number))


@pytest.mark.parametrize(
    ("value", "gtin"),
    [
        ("4006381333931", "4006381333931"),
        ("EAN-13: 4 006381 333931", "4006381333931"),
        (36000291452, "036000291452"),
        ("4006381333932", None),
        ("0000000000000", None),
        ("1234567890128", None),
        ("SKU4006381333931", None),
    ],
)
def test_a_barcode_needs_its_check_digit_and_is_no_placeholder(value, gtin):
    assert parse_gtin(value) == gtin


@pytest.mark.parametrize(
    ("value", "answer"),
    [("Yes.", True), ("SÍ", True), ("✔️", True), (0, False), ("Нет", False), ("no idea", None), (2, None), ("", None)],
)
def test_only_a_whole_yes_or_no_is_an_answer(value, answer):
    assert parse_bool(value) is answer
