import re

from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QDesktopServices

from hitl_desktop.core.paths import manual_dir
from hitl_desktop.testing.widgets import click
from hitl_desktop.ui.shell.guide import Guide
from tests.support.ui import choose, open_dialogs


def opened(window):
    choose(window, "User guide")
    (guide,) = open_dialogs(Guide)
    return guide


def headings_in_view(guide):
    height = guide.page.viewport().height()
    blocks = (guide.page.cursorForPosition(QPoint(30, y)).block() for y in range(0, height, 4))
    return [each.text() for each in blocks if each.blockFormat().headingLevel()]


def test_help_opens_one_guide_that_leaves_the_window_usable(window):
    guide = opened(window)
    assert (headings_in_view(guide)[0], guide.isModal()) == ("Using the app", False)
    assert opened(window) is guide


def test_back_returns_to_the_place_that_was_left(window):
    guide = opened(window)
    guide.follow(QUrl("#deciding"))
    guide.follow(QUrl("security.md#the-gate"))
    assert headings_in_view(guide)[0] == "The gate"
    click(guide, "Back")
    assert headings_in_view(guide)[0] == "Deciding"


def test_every_link_of_the_manual_leads_to_its_page_and_heading(window, monkeypatch):
    guide, outside = opened(window), []
    monkeypatch.setattr(QDesktopServices, "openUrl", outside.append)
    links = set()
    for page in manual_dir().glob("*.md"):
        guide.follow(QUrl(page.name))
        for link in re.findall(r'<a href="([^"]*)"', guide.page.toHtml()):
            links.add(page.name + link if link.startswith("#") else link)

    for link in sorted(links):
        guide.follow(QUrl(link))
        if words := re.findall(r"\w+", link.partition("#")[2]):
            shown = [each.lower().replace("'", "") for each in headings_in_view(guide)]
            assert words in [re.findall(r"\w+", each) for each in shown], link
    assert QUrl("https://ollama.com") in outside
