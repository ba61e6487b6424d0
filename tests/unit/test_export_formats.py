"""Stored text stays text in a spreadsheet and in rendered Markdown."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from notewell.gateway.exporting.formats import cell, escaped


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t1", "\r1", "\n=1", "＝1"])
def test_a_cell_never_starts_a_formula(text):
    assert cell(text).startswith("'")


def test_nor_does_a_cell_that_another_separator_would_cut_out():
    assert cell("a;=1+1") == "a;'=1+1"


def test_ordinary_text_is_left_alone():
    text = "R&D uses snake_case; a-b = 5 (C#)"
    assert (cell(text), escaped(text)) == (text, text)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"\\`*_[]()<>#~&;!+-.1a \n", "amp", "<b>", "1. "]), max_size=12).map("".join))
def test_markdown_renders_as_the_text_itself(text):
    shown = html.escape(" ".join(text.split()), quote=False)
    if shown:
        assert MarkdownIt().render(f"- {escaped(text)} x") == f"<ul>\n<li>{shown} x</li>\n</ul>\n"
