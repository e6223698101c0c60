import pytest

from pagewarden.values.dates import declared_date, parse_date, parse_datetime, typed_date
from pagewarden.values.locale import SiteLocale


@pytest.mark.parametrize(
    ("text", "tag", "day"),
    [
        ("2024-03-05T23:30:00-08:00", "en", "2024-03-05"),
        ("Posted March 5th, 2024", "en", "2024-03-05"),
        ("Tue, 05 Mar 2024 10:00:00 GMT", "en", "2024-03-05"),
        ("5. März 2024", "de", "2024-03-05"),
        ("1er févr. 2024", "fr", "2024-02-01"),
        ("5 de marzo de 2024", "es", "2024-03-05"),
        ("5. března 2024", "cs", "2024-03-05"),
        ("5 марта 2024 г.", "ru", "2024-03-05"),
        ("2024. március 5.", "hu", "2024-03-05"),
        ("2024年3月5日", "ja", "2024-03-05"),
        ("5 maaliskuuta 2024", "fi", "2024-03-05"),
        ("5 Jänner 2024", "de", "2024-01-05"),
        ("01/02/2024", "en-US", "2024-01-02"),
        ("01/02/2024", "en-GB", "2024-02-01"),
        ("1. 2. 2024", "cs", "2024-02-01"),
        ("01.02.24", "de", "2024-02-01"),
        ("25/12/2024", "en", "2024-12-25"),
        ("01/02/2024", "en", None),
        ("01/02/2024", "en-CA", None),
        ("31/02/2024", "en-GB", None),
        ("March 2024", "en", None),
        ("März 2024", "de", None),
        ("5 March", "en", None),
        ("yesterday", "en", None),
        ("5 Zimmer 2024", "de", None),
        ("10.1.12.20", "de", None),
        ("1 May 2024 to 3 May 2024", "en", None),
    ],
)
def test_a_date_is_read_only_when_it_is_whole_and_has_one_meaning(text, tag, day):
    assert parse_date(text, SiteLocale(*tag.split("-"))) == day


def test_a_typed_date_keeps_both_orders():
    assert typed_date("01/02/2024") == ["2024-02-01", "2024-01-02"]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-05T10:30:00.123Z", "2024-03-05T10:30:00+00:00"),
        ("2024-03-05T10:30:00-05:00", "2024-03-05T10:30:00-05:00"),
        ("2024-03-05T10:30-05:00", "2024-03-05T10:30:00-05:00"),
        ("2024-03-05 10:30", "2024-03-05T10:30:00"),
        ("March 5, 2024 at 7 pm EST", "2024-03-05T19:00:00-05:00"),
        ("12:05 a.m., 5 March 2024", "2024-03-05T00:05:00"),
        ("25.03.2024, 19.30 Uhr", "2024-03-25T19:30:00"),
        ("5 March 2024 10:30 GMT+2", "2024-03-05T10:30:00+02:00"),
        ("5 March 2024 10:30 CST", None),
        ("5 March 2024 10:00-12:00", None),
        ("5 March 2024 25:00", None),
        ("5 March 2024", None),
    ],
)
def test_a_stated_zone_is_kept_and_none_is_invented(text, moment):
    assert parse_datetime(text) == moment


@pytest.mark.parametrize(
    ("value", "day"),
    [
        (1709634600, "2024-03-05"),
        ("1709634600000", "2024-03-05"),
        ("1970-01-01T00:00:00Z", None),
        (7, None),
        (None, None),
    ],
)
def test_a_declared_date_may_be_unix_time(value, day):
    assert declared_date(value) == day
