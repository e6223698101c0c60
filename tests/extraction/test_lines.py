"""The lines that are about a page's item."""

import pytest

from pagewarden.extraction.witnesses.lines import own_lines
from tests.extraction.pages import page_of

PAGE = (
    "<title>Copper Kettle</title><nav><p>Menu</p></nav><p>Far above</p><p>{0}</p><p>Just <b>above</b></p>"
    "<h1>Copper Kettle</h1><p hidden>Secret</p><p>Just below</p><p>{0}</p><p>Far below</p>"
).format(LONG := "x" * 600)


@pytest.mark.parametrize(("nearness", "far"), [(0.5, []), (0, ["Far above", "Far below"])])
def test_lines_are_read_outwards_from_the_heading_as_far_as_is_asked(nearness, far):
    lines = [line.text for line in own_lines(page_of(PAGE), nearness)]
    assert lines == ["Copper Kettle", "Just above", "Just below", LONG, LONG, *far]
