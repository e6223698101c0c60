import pytest

from pagewarden.values.text import clean_text, declared_text, text_key
from pagewarden.values.url import absolute_url, item_key


def test_clean_text_is_one_line_without_invisible_characters():
    assert clean_text(" Cafe\u0301\xa0ket\u00adtle\r\n\u200b2 ") == "Café kettle 2"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("Tom &amp;amp; Jo", "Tom & Jo"),
        ("<b>Big</b> pot", "Big pot"),
        ("R&D <5 kg &copy", "R&D <5 kg &copy"),
        (7, "7"),
        (" ", None),
        (True, None),
    ],
)
def test_declared_text_loses_what_a_template_left_in_it(value, text):
    assert declared_text(value) == text


def test_texts_are_the_same_whatever_their_case_and_punctuation():
    assert text_key("Crème-Brûlée!") == text_key("creme brulee")
    assert text_key("Model 3") != text_key("Model 4")


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("../b c", "https://shop.example/b%20c"),
        ("//cdn.example/x", "https://cdn.example/x"),
        (" /p\n/1 ", "https://shop.example/p/1"),
        ("javascript:void(0)", None),
        ("mailto:a@shop.example", None),
        ("https://user:pw@shop.example/", None),
        ("http://[broken", None),
        ("#", None),
    ],
)
def test_only_web_addresses_are_links(link, url):
    assert absolute_url(link, "https://shop.example/a/list") == url


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/p?id=1&c=2", "/p?c=2&utm_source=x&id=1&fbclid=9"),
        ("/p/1", "/p/1/#reviews"),
        ("/p/é", "/p/%c3%a9"),
        ("/p;jsessionid=AB?id=1", "/p?id=1"),
        ("/job/123456?ref=list&searchId=a", "/job/123456?ref=top&searchId=b"),
        ("/products/pot?_pos=1&_sid=a&_ss=r", "/products/pot"),
    ],
)
def test_decoration_does_not_change_an_items_key(one, other):
    assert item_key(f"https://www.shop.example{one}") == item_key(f"http://SHOP.example:80{other}")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/p?id=1", "/p?id=2"),
        ("/view?ref=A1", "/view?ref=A2"),
        ("/p/1?variant=1", "/p/1?variant=2"),
        ("/#/item/1", "/#/item/2"),
        ("/jobs#job-1001", "/jobs#job-1002"),
        ("/p/aB", "/p/Ab"),
        ("/p?n=%e9", "/p?n=%e8"),
        ("/a%2Fb", "/a/b"),
    ],
)
def test_two_items_never_share_a_key(one, other):
    assert item_key(f"https://shop.example{one}") != item_key(f"https://shop.example{other}")
