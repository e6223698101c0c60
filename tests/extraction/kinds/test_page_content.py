"""What belongs to a page's main text, and what is set aside."""

import pytest

from tests.extraction.pages import BUY, read, shop

URL = "https://town.example/pool/notices"
PROSE = "The pool is run by the town, and is open to everyone who can swim a length without stopping for breath."
DOCUMENT = f"<h1>Pool</h1><p>{PROSE}</p>"
TEXT = f"Pool\n{PROSE}"


def links(*names, to="/{}"):
    return "<ul>" + "".join(f'<li><a href="{to.format(name)}"><div>{name}</div></a></li>' for name in names) + "</ul>"


MENU = links("Home", "Parks", "Roads")


def page(markup, **request):
    return read(markup, URL, **{"kind": "page"} | request)


@pytest.mark.parametrize(
    "section",
    [
        '<button aria-controls="f"></button><span id="f" hidden>Entry is €4.</span>',
        '<div role="tabpanel" style="display:none">Entry is €4.<p hidden>Token 7</p></div>',
        '<div class="accordion"><div class="d-none">Entry is €4.</div></div>',
        '<div hidden="until-found">Entry is €4.</div>',
    ],
)
def test_a_section_that_a_visitor_can_open_is_read(section):
    assert page(DOCUMENT + section).values["text"] == f"{TEXT}\nEntry is €4."


def test_a_closed_section_of_a_rendered_page_is_read():
    section = '<div role="tabpanel" data-pagewarden-box="hidden"><p data-pagewarden-box="hidden">Entry is €4.</p></div>'
    assert page(DOCUMENT + section, snapshot={"method": "browser"}).values["text"] == f"{TEXT}\nEntry is €4."


def test_a_streamed_part_is_read_in_the_place_of_its_stand_in():
    main = '<main><h1>Pool</h1><!--$?--><template id="B:0"></template><p>One moment</p><!--/$--><p>End</p></main>'
    assert page(f'{main}<div hidden id="S:0"><p>{PROSE}</p></div>').values["text"] == f"{TEXT}\nEnd"


@pytest.mark.parametrize("fallback", ['<iframe src="/count" />', "<div>Turn scripts on", "<style>p{}", "<!-- x"])
def test_what_a_noscript_leaves_open_swallows_nothing(fallback):
    markup = shop(f"<p>$59.00</p>{BUY}", before=f"<noscript>{fallback}</noscript>")
    assert read(markup).values["price"] == 59


@pytest.mark.parametrize("quoted", ['<script>a = "<noscript><b>"</script>', '<i title="<noscript><b>"></i>'])
def test_a_noscript_that_is_only_quoted_hides_nothing(quoted):
    assert page(f"{quoted}{DOCUMENT}<noscript><iframe></noscript>").values["text"] == TEXT


@pytest.mark.parametrize(
    "markup",
    [
        f"<div>{MENU}</div><div>{DOCUMENT}</div>",
        f"<div>{DOCUMENT}</div><div><h4>Town</h4>{MENU}<h4>Help</h4>{links('Call', 'Write')}</div>",
        f"{DOCUMENT}<div>{MENU}<p>© 2027 Town</p></div>",
        f"<main>{DOCUMENT}<aside>{MENU}</aside></main>",
        f"<main>{DOCUMENT}<div><b>Sisältö</b>{links('Home', 'Fees', 'Rules', to='#{}')}</div></main>",
        f"{DOCUMENT}<details><summary>Show</summary><p>Contents</p>{links('Home', 'A', 'B', to='#{}')}</details>",
        f"<main>{DOCUMENT}<h2>Related pages</h2>{MENU}</main>",
    ],
)
def test_unmarked_furniture_is_set_aside_and_kept(markup):
    text = page(markup).fields["text"]
    assert text.value == TEXT
    assert "Home" in text.text_notes.aside


@pytest.mark.parametrize(
    "markup",
    [
        f"{DOCUMENT}{MENU}",
        f"<div>{DOCUMENT}</div><div><h2>Open today</h2>{MENU}</div>",
        f"<div>{DOCUMENT}</div>{links('Home', 'Fees', 'Rules', to='/{}.pdf')}",
        f"<div>{DOCUMENT}</div>{links('Home', 'Minutes 4', 'Minutes 5')}",
        f"<main><div>{DOCUMENT}</div><div><h2>Roles</h2><p>Apply today.</p>{MENU}</div></main>",
        f"<main><div>{DOCUMENT}</div><div><h2>Roles</h2><h3>Pool</h3>{MENU}</div></main>",
        f"<main>{DOCUMENT}{links('Home', 'Hall', 'Pool', to='#book')}</main>",
        f"<div><h1>Parks</h1><p>All of them</p></div>{MENU}",
        f'{DOCUMENT}<div class="suggested-answer"><p>Home</p><p>{PROSE * 3}</p></div>',
    ],
)
def test_what_may_be_the_content_stays(markup):
    assert "Home" in page(markup).values["text"].split("\n")


@pytest.mark.parametrize("pattern", ["open until", r"/\d pm/"])
def test_a_line_that_is_kept_counts_wherever_it_stands(pattern):
    markup = f"<main>{DOCUMENT}</main><footer><p>Open until 5 pm</p><p>Town hall</p></footer>"
    assert page(markup, keep=[pattern]).values["text"] == f"{TEXT}\nOpen until 5 pm"


def test_a_page_gives_its_title_and_the_targets_of_its_main_text():
    own = '<p><a href="march.pdf">Times</a> <a href="#top">Up</a> <a href="march.pdf">Again</a></p><img src="/map.png">'
    values = page(f"<title>Pool | Town</title><nav>{MENU}</nav>{DOCUMENT}{own}").values
    assert values["title"] == "Pool | Town"
    assert values["links"] == ["https://town.example/pool/march.pdf", "https://town.example/map.png"]


def test_a_requests_own_field_takes_the_place_of_the_title_or_the_links():
    fields = {"title": {}, "links": {"type": "number", "selector": "b"}}
    values = page(f"<title>Town</title>{DOCUMENT}<b>7</b>", fields=fields).values
    assert values["links"] == 7
    assert values["title"] != "Town"


def test_an_article_has_its_text():
    assert page(f"<nav>{MENU}</nav><article>{DOCUMENT}</article>", kind="article").values["text"] == TEXT


def without_scripts(heading, text):
    return f"<title>Pool - Town</title><body><div id=app></div><noscript>{MENU}<h1>{heading}</h1>{text}</noscript>"


def test_a_page_that_is_only_in_noscript_is_read_there():
    posts = [f"Post {number}. {PROSE}" for number in range(3)]
    markup = without_scripts("Pool", "".join(f"<p>{post}</p>" for post in posts))
    assert page(markup).values["text"].split("\n") == ["Pool", *posts]
    assert page(markup + DOCUMENT).values["text"] == TEXT
    assert page(markup, snapshot={"method": "browser"}).values["text"] is None


@pytest.mark.parametrize(
    ("heading", "text"),
    [("Pool", "Turn scripts on."), ("Pool", f"Turn JavaScript on. {PROSE * 3}"), ("Your browser is old", PROSE * 3)],
)
def test_a_plea_to_turn_scripts_on_is_not_the_page(heading, text):
    assert page(without_scripts(heading, f"<p>{text}</p>")).values["text"] is None


def test_what_is_only_announced_to_a_screen_reader_is_set_aside():
    spoken = '<div aria-live="assertive" style="position: absolute; clip: rect(0 0 0 0)">Town</div>'
    text = page(f'{DOCUMENT}<div aria-live="polite">Open</div>{spoken}').fields["text"]
    assert (text.value, text.text_notes.aside) == (f"{TEXT}\nOpen", ["Town"])
