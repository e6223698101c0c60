from tests.extraction.pages import read
from tests.services.notifier.story import URL, Story, on


def feed(*versions):
    items = "".join(f"<item><title>v{n}</title><link>/log#{n}</link></item>" for n in versions)
    return read(f"<rss><channel>{items}</channel></rss>", URL, kind="index", snapshot={"content_type": "text/xml"})


def test_an_entry_is_not_new_again_when_another_comes_to_share_its_link():
    story = Story(on("items", "new_items"), kind="index")
    assert story.fired("", [feed(1), feed(2, 1), feed(2, 1), feed(2)]) == [1]
    assert [item["title"] for item in story.last().items["items"].added] == ["v2"]


def test_an_entry_has_not_gone_when_it_is_left_alone_with_its_link():
    story = Story(on("items", "removed_items"), kind="index")
    assert story.fired("", [feed(1), feed(2, 1), feed(2)]) == [2]
    assert [item["title"] for item in story.last().items["items"].removed] == ["v1"]


def test_a_link_that_entries_have_shared_does_not_make_the_next_one_old():
    assert Story(on("items", "new_items"), kind="index").fired("", [feed(1), feed(2, 1), feed(3)]) == [1, 2]
