import pytest

from pagewarden.contracts.page_digest import PageDigest, ScriptUse
from pagewarden.contracts.snapshot import LostFrame, Snapshot
from pagewarden.markup.normalise import NormalisedHtml, digest_of, is_unchanged

SCRIPT = '<script async src="/app.js?v=1"></script>'


def snapshot(head="", body="", **more):
    markup = f"<!doctype html><html><head>\n<title>Terms</title>\n{head}\n</head><body><p>Hello</p>{body}</body>"
    return Snapshot(**{"url": "https://site.example/", "body": markup.encode()} | more)


def stands(old, new, **use):
    asked = ScriptUse(**use)
    digest = digest_of(old, NormalisedHtml(old.text(), asked).markup)
    return is_unchanged(new, PageDigest(digest=digest, script_use=asked))


@pytest.mark.parametrize("place", ["head", "body"])
@pytest.mark.parametrize(
    "markup",
    [
        '<link rel="stylesheet" href="/site.{}.css" integrity="sha256-{}">',
        "<link href=/app.{}.js as=script rel=modulepreload>",
        '<script defer src="/count.js" data-beacon="{}"></script>',
        '<style nonce="{}">p {{color: red}}</style>',
    ],
)
def test_what_a_new_build_or_visit_renames_is_no_change(place, markup):
    assert stands(*(snapshot(**{place: markup.format(each, each)}) for each in ("a1", "b2")))


def test_scripts_may_come_and_go_in_the_head_but_not_beside_content():
    assert stands(snapshot(head=SCRIPT), snapshot(head=f"{SCRIPT}\n <script>count()</script> {SCRIPT}"))
    assert not stands(snapshot(body=SCRIPT), snapshot(body=SCRIPT * 2))
    # A picture ends the head, whatever the tags say.
    assert not stands(snapshot(head=f"<img src=/a.png>{SCRIPT}"), snapshot(head="<img src=/a.png>"))


@pytest.mark.parametrize(
    "markup",
    [
        '<link rel="canonical" href="/{}">',
        '<link rel="preload icon" href="/{}.png">',
        '<link rel="preload" itemprop="image" href="/{}.png">',
        '<script type="application/ld+json">"{}"</script>',
        '<meta name="description" content="{}">',
        "<style>.{} {{display: none}}</style>",
    ],
)
def test_what_may_be_read_must_stay(markup):
    assert not stands(*(snapshot(head=markup.format(each)) for each in ("a b", "ab")))


def test_a_script_that_holds_what_was_asked_for_may_not_come_even_in_the_head():
    old, new = snapshot(head=SCRIPT), snapshot(head=f'{SCRIPT}<script>shop.currency = "CAD"</script>')
    assert stands(old, new) and not stands(old, new, currency=True)


def test_a_script_that_loses_its_end_is_a_change():
    assert not stands(snapshot(body="<script></script><p>Open</p>"), snapshot(body="<script><p>Open</p>"))


@pytest.mark.parametrize(
    "other",
    [
        {"url": "https://site.example/moved"},
        {"language": "de"},
        {"content_type": "text/plain"},
        {"lost_frames": [LostFrame(cause="it is down", may_return=True)]},
    ],
)
def test_the_same_markup_in_another_answer_is_a_change(other):
    assert stands(snapshot(), snapshot()) and not stands(snapshot(), snapshot(**other))
