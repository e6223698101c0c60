from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagewarden.values.currency import code_fits_mark, declared_currency, settle_currency
from pagewarden.values.locale import SiteLocale, site_locale
from pagewarden.values.money import declared_amount, find_amounts, might_hold_amount, typed_amount


def at(tag):
    return SiteLocale(*tag.split("-")) if tag else SiteLocale()


def priced(text, tag=""):
    return [(amount.value, amount.mark) for amount in find_amounts(text, at(tag)) if amount.mark]


@pytest.mark.parametrize(
    ("text", "tag", "value", "mark"),
    [
        ("$1,299.00", "", "1299", "$"),
        ("1.299,00 €", "", "1299", "€"),
        ("1\u202f299,5\xa0zł", "", "1299.5", "zł"),
        ("CHF 1’299.50", "", "1299.5", "CHF"),
        ("₹1,23,456", "", "123456", "₹"),
        ("١٬٢٩٩٫٥٠ ر.س", "", "1299.5", "ر.س"),
        ("19,- €", "", "19", "€"),
        ("1.299,- Kč", "", "1299", "Kč"),
        ("499:-", "sv-SE", "499", ":-"),
        ("19€99", "", "19.99", "€"),
        ("19 € 99", "", "19.99", "€"),
        ("$19⁹⁹", "", "19.99", "$"),
        ("$ 19 99", "", "19.99", "$"),
        ("19 ,99 €", "", "19.99", "€"),
        ("19, 99 €", "", "19.99", "€"),
        ("$.75", "", "0.75", "$"),
        ("¥1,280", "", "1280", "¥"),
        ("12.990 ₫", "", "12990", "₫"),
        ("$12.990", "es-CL", "12990", "$"),
        ("KWD 1.250", "", "1.25", "KWD"),
        ("12,500 DT", "fr-TN", "12.5", "DT"),
        ("1.234 €", "de-DE", "1234", "€"),
        ("€250.000", "en-ES", "250000", "€"),
        ("1,659 €", "de-DE", "1.659", "€"),
        ("$3.459", "en-US", "3.459", "$"),
        ("£1.2 million", "", "1200000", "£"),
        ("£1.25m", "", "1250000", "£"),
        ("1,5 Mio. €", "de", "1500000", "€"),
        ("₹45 Lakh", "", "4500000", "₹"),
        ("3,980万円", "ja-JP", "39800000", "円"),
        ("1億2000万円", "ja-JP", "120000000", "円"),
        ("$50k", "", "50000", "$"),
        ("$20 CAD", "", "20", "CAD"),
        ("R 1 395 000", "en-ZA", "1395000", "R"),
        ("2 for $5", "", "5", "$"),
        ("Pack of 2 € 15,00", "", "15", "€"),
        ("Save 20% now $8", "", "8", "$"),
        ("$5 12 pack", "", "5", "$"),
        ("50 kr", "", "50", "kr"),
    ],
)
def test_an_amount_is_read_as_its_site_means_it(text, tag, value, mark):
    assert priced(text, tag) == [(Decimal(value), mark)]
    assert might_hold_amount(text)


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("$1.234", ""),
        ("$12.990", "en-US"),
        ("€1.659", "en-IE"),
        ("$1,23,4.5", ""),
        ("AMD 5600", "en-US"),
        ("TRY 30 days", "en"),
        ("10 ft cable", "en-US"),
        ("R 18 tyres", "de-DE"),
        ("5 kratom leaves", ""),
        ("12.03.2024 €", ""),
    ],
)
def test_what_is_ambiguous_or_only_looks_like_money_gives_no_price(text, tag):
    assert priced(text, tag) == []


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Was $20 now $15", [20, 15]),
        ("$20 $15", [20, 15]),
        ("20 € 15 €", [20, 15]),
        ("€ 20 € 15", [20, 15]),
        ("20€15€", [20, 15]),
    ],
)
def test_neighbouring_amounts_keep_their_own_marks(text, values):
    assert [value for value, _ in priced(text)] == values


def test_a_span_covers_the_amount_and_its_mark():
    text = "Now only US$ 12.50 each"
    (amount,) = find_amounts(text)
    assert text[amount.start : amount.end] == "US$ 12.50"


@pytest.mark.parametrize(
    ("text", "ends"),
    [("10 – 20 €", [10, 20]), ("$10 to $20", [10, 20]), ("£50-60k", [50000, 60000]), ("$900-1.2k", [900, 1200])],
)
def test_both_ends_of_a_range_are_flagged_and_share_the_mark(text, ends):
    amounts = find_amounts(text)
    assert [amount.value for amount in amounts] == ends
    assert all(amount.is_range and amount.mark for amount in amounts)


def test_a_falling_pair_is_no_range():
    assert not any(amount.is_range for amount in find_amounts("$20 - $15"))


@pytest.mark.parametrize(
    ("text", "is_from"), [("From: $10", True), ("ab 10 €", True), ("1,000円〜", True), ("Kebab 10 €", False)]
)
def test_a_lowest_price_is_flagged(text, is_from):
    assert find_amounts(text)[0].is_from is is_from


@pytest.mark.parametrize(
    ("value", "amount"),
    [
        (49.9, "49.9"),
        ("1.234", "1.234"),
        (19.990000000000002, "19.99"),
        ("1,299.00", "1299"),
        ("49,90", "49.9"),
        ("$5", "5"),
        (0, "0"),
    ],
)
def test_a_declared_point_is_a_decimal_point(value, amount):
    assert declared_amount(value) == Decimal(amount)


@pytest.mark.parametrize("value", [True, None, "", "NaN", float("inf"), -1, "-5 €", "10-20", "1,234", "1e99", [5]])
def test_a_declared_value_that_is_not_one_amount_is_refused(value):
    assert declared_amount(value) is None


@pytest.mark.parametrize(
    ("text", "meanings"),
    [("49,90 €", ["49.9"]), ("1.234", ["1234", "1.234"]), ("50k", ["50000"]), ("5 or 6", []), ("cheap", [])],
)
def test_a_typed_amount_keeps_every_meaning(text, meanings):
    assert typed_amount(text) == [Decimal(meaning) for meaning in meanings]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(1, 10**11), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["€{}", "{} €", "EUR {}"]))
def test_any_grouping_of_an_amount_with_cents_reads_back(cents, marks, form):
    value = Decimal(cents).scaleb(-2)
    assert [
        amount.value for amount in find_amounts(form.format(f"{value:,.2f}".translate(str.maketrans(",.", marks))))
    ] == [value]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.text("0129.,' -€$kM万億⁹²%٣", max_size=16))
def test_spans_never_overlap_whatever_the_text(text):
    edges = [edge for amount in find_amounts(text) for edge in (amount.start, amount.end)]
    assert edges == sorted(edges)


@pytest.mark.parametrize(
    ("mark", "tag", "code"),
    [
        ("$", "en-CA", "CAD"),
        ("$", "de-DE", "USD"),
        ("$", "en", None),
        ("kr", "sv-SE", "SEK"),
        ("kr.", "da-DK", "DKK"),
        ("kr", "en-GB", None),
        ("¥", "zh-CN", "CNY"),
        ("¥", "", None),
        ("£", "", "GBP"),
        ("R$", "", "BRL"),
        ("€", "en-US", "EUR"),
        (None, "de-DE", None),
    ],
)
def test_a_shared_mark_is_settled_by_the_site_or_not_at_all(mark, tag, code):
    assert settle_currency(mark, at(tag)) == code


def test_a_code_fits_only_marks_that_can_mean_it():
    assert code_fits_mark("AUD", "$")
    assert code_fits_mark("AUD", None)
    assert not code_fits_mark("EUR", "$")


@pytest.mark.parametrize(("value", "code"), [(" eur ", "EUR"), ("€", "EUR"), ("$", None), ("XYZ", None), (978, None)])
def test_a_declared_currency_must_have_one_meaning(value, code):
    assert declared_currency(value) == code


@pytest.mark.parametrize(
    ("url", "lang", "og", "tag"),
    [
        ("https://shop.example.co.uk/p", "en-US", None, "en-GB"),
        ("https://example.com/en-ca/p", "en", None, "en-CA"),
        ("https://example.com/ch/fr/p", "fr", None, "fr-CH"),
        ("https://example.com/ca/p", "en", None, "en-CA"),
        ("https://example.com/ca/p", "ca", None, "ca"),
        ("https://au.example.com/p", "en", None, "en-AU"),
        ("https://example.io/p", "en", None, "en"),
        ("https://example.com.co/p", "es", None, "es-CO"),
        ("https://example.com/p", "en", "en_NZ", "en-NZ"),
        ("https://example.com/p", "de", "en_US", "de"),
        ("https://example.com/p", "sv", None, "sv-SE"),
        ("https://example.cz/p", None, None, "cs-CZ"),
        ("https://example.com/tv/p", "{{lang}}", None, ""),
    ],
)
def test_the_address_outranks_the_markup_for_the_territory(url, lang, og, tag):
    assert site_locale(url, lang, og) == at(tag)
