"""The pages in Chromium, against the real server."""

import math
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from support.studies import served, small_study

from nmrbench import problems
from nmrbench.human_data.study import Protocol, create_study, read_study

expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def open_page(browser):
    """Pages in fresh browsers. Any script error or outside request fails the test."""
    faults = []

    def new_page(**device):
        page = stack.enter_context(browser.new_context(**device)).new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on(
            "request",
            lambda sent: (
                sent.url.startswith(("http://127.0.0.1:", "data:", "file:")) or faults.append(sent.url)
            ),
        )
        return page

    with ExitStack() as stack:
        yield new_page
    assert faults == []


@pytest.fixture(scope="module")
def classroom(tmp_path_factory, published_data):
    folder = tmp_path_factory.mktemp("class") / "s"
    people = small_study(folder, only=("ethanol",), participants=3)
    with served(folder) as (_, address, instructor):
        yield folder, iter(people), address, instructor


def enter(page, address, code):
    page.goto(f"{address}#code={code}")
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("link", name="Start").click()


def use(page, tool):
    page.locator("#editor.ready").wait_for()
    page.get_by_role("button", name=tool, exact=True).click()
    page.locator(".pad").scroll_into_view_if_needed()
    box = page.locator(".pad").bounding_box()
    return box["x"] + 150, box["y"] + 150


def drag_bond(page, start, degrees):
    end = start[0] + 24 * math.cos(math.radians(degrees)), start[1] - 24 * math.sin(math.radians(degrees))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    return end


def draw_bromophenol(page, place):
    """A ring with its first atom under the pointer, an OH there, and a Br `place` round the ring."""
    use(page, "Clear")
    x, y = use(page, "Benzene")
    page.mouse.click(x, y)
    centre = x + 24 * math.cos(math.radians(30)), y + 12
    for element, degrees in (("O", 150), ("Br", 150 + 60 * (place - 1))):
        use(page, "Bond")
        atom = (
            centre[0] + 24 * math.cos(math.radians(degrees)),
            centre[1] - 24 * math.sin(math.radians(degrees)),
        )
        end = drag_bond(page, atom, degrees)
        use(page, element)
        page.mouse.click(*end)


def test_from_consent_to_the_report(tmp_path, open_page, published_data, cli):
    """2-Bromophenol, and 4-bromophenol as its common mistake, are in Figure 8 of Sharlin et al."""
    level = problems.load("nmr_challenge").by_id["119"].difficulty
    protocol = Protocol.model_validate({"easy": 0, "moderate": 0, "hard": 0, "optional": 0, level: 1})
    folder = tmp_path / "scripted-class"
    (person,) = create_study(folder, participants=1, protocol=protocol, only=["119"])
    with served(folder) as (_, address, _):
        page = open_page(viewport={"width": 1300, "height": 900})
        page.goto(address)
        page.get_by_label("Your code").fill(person.code.lower().replace("-", " "))
        page.keyboard.press("Enter")
        page.get_by_role("button", name="I agree").click()
        page.get_by_role("link", name="Start").click()
        draw_bromophenol(page, 4)
        page.get_by_role("button", name="Submit answer").dblclick()
        expect(page.locator(".attempt")).to_contain_text(["Not this isomer"])
        page.close()

        page = open_page(viewport={"width": 1300, "height": 900})
        page.goto(f"{address}#code={person.code}")
        page.get_by_role("link", name="Not solved").click()
        expect(page.locator(".attempt")).to_contain_text(["Not this isomer"])
        draw_bromophenol(page, 2)
        page.get_by_role("button", name="Submit answer").click()
        expect(page.locator(".attempt")).to_contain_text(["Correct", "Not this isomer"])
        assert [each.smiles for each in read_study(folder).submissions] == ["Oc1ccc(Br)cc1", "Oc1ccccc1Br"]
        code, _, error = cli(
            "report", "--study", folder, "--db", tmp_path / "db", "--out", tmp_path / "report"
        )
    assert code == 0, error
    page = open_page()
    page.goto((tmp_path / "report" / "problems" / "nmr_challenge" / "119.html").as_uri())
    for cells in (("first", "wrong isomer", "Oc1ccc(Br)cc1"), ("retry", "correct", "Oc1ccccc1Br")):
        expect(page.get_by_role("row", name=" ".join(("scripted-class", *cells)))).to_be_visible()
    for model in ("GPT-4o", "o1"):
        expect(page.get_by_role("row", name=re.compile(rf"^{model} \d+ of \d+"))).to_be_visible()


def test_by_keyboard_alone(classroom, open_page):
    folder, people, address, _ = classroom
    person, page = next(people), open_page()

    def tab_to(selector):
        page.locator(selector).wait_for(state="attached")
        page.wait_for_load_state()
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    page.goto(address)
    expect(page.get_by_label("Your code")).to_be_focused()
    page.keyboard.type(f"{person.code}\n")
    for control in ("[data-post=consent]", ".summary a"):
        tab_to(control)
        page.keyboard.press("Enter")
    tab_to("[data-source$='1H'] .window")
    page.keyboard.type("+++++")
    expect(page.locator(".window").first).to_contain_text("4.50")
    tab_to("[value=draw]")
    page.keyboard.press("ArrowRight")
    tab_to("#typed")
    page.keyboard.type("ethyl alcohol")
    expect(page.locator("#preview svg")).to_have_attribute("aria-label", "The structure with SMILES CCO")
    page.keyboard.press("Enter")
    expect(page.locator(".attempt")).to_contain_text("Correct")
    own = [each.answer for each in read_study(folder).submissions if each.participant == person.id]
    assert own == ["ethyl alcohol"]


def test_on_a_phone_with_a_reload_and_a_withdrawal(classroom, open_page):
    folder, people, address, instructor = classroom
    person, page = next(people), open_page(**PHONE)
    enter(page, address, person.code)
    page.get_by_role("button", name="1.20").tap()
    expect(page.locator(".peak.chosen .band")).to_be_in_viewport()
    for tool in ("3-ring", "O"):
        page.touchscreen.tap(*use(page, tool))
    page.reload()
    page.locator("#editor.ready").wait_for()
    page.get_by_role("button", name="Submit answer").tap()
    expect(page.locator(".attempt")).to_contain_text("Wrong formula")
    expect(page.locator(".attempt")).to_have_attribute("data-smiles", "C1CO1")

    teacher = open_page(**PHONE)
    teacher.goto(instructor)
    expect(teacher.locator(".people")).to_contain_text(person.id)
    assert "#" not in teacher.url
    for each in (page, teacher):
        assert each.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_role("link", name="All").tap()
    page.get_by_role("button", name="Withdraw").tap()
    page.get_by_role("button", name="Erase my answers", exact=True).tap()
    expect(page.locator("h1")).to_have_text("You have withdrawn")
    assert person.id not in {each.participant for each in read_study(folder).submissions}


def test_each_tool_draws_what_it_shows(classroom, open_page):
    """The palette presses OpenChemLib's toolbar by position, which a new version might change."""
    _, people, address, _ = classroom
    page = open_page(viewport={"width": 1300, "height": 900})
    enter(page, address, next(people).code)
    x, y = use(page, "Clear")

    def drawn(*tools):
        for tool in ("Clear", *tools):
            page.locator(f'#palette [title="{tool}"]').dispatch_event("click")
            if tool != "Clear":
                page.mouse.click(x, y)
        return page.evaluate(
            """async () => {
                const { Molecule } = await import("./static/openchemlib.js");
                const draft = sessionStorage[`draft ${document.body.dataset.participant} 1`];
                return Molecule.fromMolfile(JSON.parse(draft).molfile).toIsomericSmiles();
            }"""
        )

    assert [drawn(f"{size}-ring") for size in range(3, 8)] == [f"C1{'C' * size}1" for size in range(2, 7)]
    for element in ("C", "N", "O", "S", "F", "Cl", "Br", "I", "P", "Si"):
        assert drawn(element).strip("[H4]") == element
    assert (drawn("N", "Positive charge"), drawn("O", "Negative charge")) == ("[NH4+]", "[OH-]")
    assert drawn("3-ring", "Erase") == "CC"
