"""Lessons in Chromium."""

from playwright.sync_api import expect

from deepboost.course.lessons import LESSONS
from tests.browser.driving import player, settle


def test_a_lecture_goes_through_every_lesson(visit):
    page = visit("lessons", width=1280, height=720)
    page.get_by_role("button", name=LESSONS[0].title).click()
    steps = [step for lesson in LESSONS for step in lesson.steps]
    for step in steps:
        expect(page.locator(".db-card")).to_contain_text(step.text, timeout=30_000)
        settle(page)
        expect(page.locator("[data-panel]").first).to_have_attribute("data-panel", step.panels.split()[0])
        expect(page.locator("[data-panel]").first).to_be_in_viewport(ratio=1)
        if "round" in step.changes:
            expect(player(page)).to_have_attribute("data-round", str(step.changes["round"]))
        if step is not steps[-1]:
            page.locator("[data-key=PageDown]").click()


def test_a_short_link_opens_a_lessons_step(visit):
    page = visit("lessons?lesson=5&lesson_step=3")
    settle(page)
    expect(player(page)).to_contain_text("Round 13 drops tree 2")


def test_a_clicker_turns_the_steps_and_space_plays(visit):
    page = visit("lessons?lesson=1")
    settle(page)
    page.keyboard.press("PageDown")
    expect(player(page)).to_have_attribute("data-round", "2")
    settle(page)
    page.get_by_role("button", name="Back").click()
    expect(player(page)).to_have_attribute("data-round", "1")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
