"""The lessons: a list of them, or one step beside the page that it talks about."""

import streamlit as st

from deepboost.explorer.lessons import LESSONS
from deepboost.explorer.player.mount import play
from deepboost.explorer.scenes.lessons import current_step, go_to, lesson_view
from deepboost.explorer.take_away import offer_take_away
from deepboost.explorer.viewer import viewer

me = viewer()
number = me.settings.lesson
if not number:
    st.subheader("Lessons", anchor=False)
    st.markdown(
        "Each takes two or three minutes, and the first six make a 20-minute lecture. The steps set the controls for "
        "you, and the controls stay live. Page Down and Page Up, or a clicker, move between steps."
    )
    for first in range(0, len(LESSONS), 3):
        for k, (column, lesson) in enumerate(zip(st.columns(3), LESSONS[first : first + 3], strict=False), first + 1):
            with column.container(border=True, height="stretch"):
                st.markdown(f"#### {lesson.question}", anchors=False)
                st.button(f"{k} · {lesson.title}", on_click=go_to, args=(me, k, 1), type="primary")
    st.stop()

lesson, (at, step) = LESSONS[number - 1], current_step(me)
if "lesson" in me.linked and "data" not in me.linked:  # a short link, such as lessons?lesson=3
    me.linked = frozenset()
    go_to(me, number, at)
is_last = at == len(lesson.steps)
with st.sidebar:
    st.caption(f"{number} · {lesson.title} · {at}/{len(lesson.steps)}")
    with st.container(horizontal=True, key="turning"):
        back = (number, at - 1) if at > 1 else (number - 1, len(LESSONS[number - 2].steps))
        st.button("Back", on_click=go_to, args=(me, *back), disabled=not back[0], shortcut="PageUp")
        label, onward = ("Next lesson", (number + 1, 1)) if is_last else ("Next step", (number, at + 1))
        if onward[0] <= len(LESSONS):
            st.button(label, key="onward", on_click=go_to, args=(me, *onward), type="primary", shortcut="PageDown")
    with st.container(key="lesson"):
        st.markdown(f"**{lesson.question}**\n\n{step.text}" + f"\n\n**Try it.** {lesson.exercise}" * is_last)
    with st.container(horizontal=True):
        st.button("Reset step", on_click=go_to, args=(me, number, at), type="tertiary", icon=":material/replay:")
        st.button("All lessons", on_click=me.leave_lessons, type="tertiary")
    offer_take_away(
        "two_learners" if step.page == "two_learners" else "deepboost", story=f"{lesson.question} {step.text}"
    )
play(lesson_view)
