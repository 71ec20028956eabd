"""The site in Chromium, opened from disk."""

import pytest


@pytest.fixture
def page(browser, private):
    """A page that must log no error and ask for nothing outside the site."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith(private.as_uri()) or faults.append(request.url))
    page.route("http*://**", lambda route: route.abort())
    page.goto((private / "index.html").as_uri())
    yield page
    assert page.evaluate("window.hacked") is None
    page.close()
    assert not faults


def column(table, place):
    return table.locator(f"tbody tr:visible > :nth-child({place})").evaluate_all(
        "cells => cells.map(cell => cell.dataset.value)"
    )


def test_columns_sort_both_ways_with_gaps_last(page):
    table = page.locator("table.leaderboard").first
    heading = table.get_by_role("button", name="Accuracy")
    heading.click()
    descending = list(map(float, column(table, 3)))
    assert descending == sorted(descending, reverse=True) and len(set(descending)) > 5
    heading.press("Enter")
    assert list(map(float, column(table, 3))) == descending[::-1]
    for _ in range(2):
        table.get_by_role("button", name="Rank").click()
        ranks = column(table, 1)
        assert ranks[0] and ranks[-3:] == ["", "", ""]


def test_filters_combine_and_hide_empty_boards(page):
    table = page.locator("table.leaderboard").first
    page.get_by_label("Kind of solver").select_option("human")
    assert column(table, 2) == ["big class", "tiny seminar"]
    page.get_by_label("Find a solver").fill("SEMINAR")
    assert column(table, 2) == ["tiny seminar"]
    assert page.locator("table.leaderboard:visible").count() == 1
    page.get_by_label("Find a solver").fill("")
    page.get_by_label("Kind of solver").select_option("")
    page.get_by_label("Tools and libraries").select_option("yes")
    assert [name[:18] for name in column(table, 2)] == ["nmrbench/nmr_agent"]


def test_links_lead_from_the_leaderboard_to_a_refuting_peak(page):
    page.get_by_role("link", name="big class").click()
    assert page.locator("h1").inner_text() == "big class"
    page.get_by_title("Problem p1:").click()
    page.get_by_role("link", name="Show the peak").first.click()
    assert page.locator(".peak.lit").count() == 1
    page.get_by_role("link", name="course", exact=True).click()
    page.get_by_label("Difficulty").select_option("hard")
    assert page.locator("tbody tr:visible").count() == 5


@pytest.mark.parametrize("width", [360, 1280])
def test_no_page_is_wider_than_the_screen_and_every_picture_loads(page, private, width):
    page.set_viewport_size({"width": width, "height": 800})
    paths = [*private.glob("*.html"), *private.glob("problems/**/index.html"), *private.glob("solvers/[cs]*")]
    for path in [*paths, *private.glob("problems/course/b-*"), private / "problems/course/p1.html"]:
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"), path
        assert page.evaluate("window.hacked") is None
