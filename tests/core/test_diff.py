import random

from hitl_desktop.core.diff import diff


def test_both_texts_can_be_read_back_also_past_the_bound_on_work():
    rng = random.Random(1)
    for size in (*range(1, 60), 3_000):
        old, new = ("\n".join(rng.choices(("a", "b", "c 1", "c 2"), k=size)) for _ in range(2))
        lines = list(diff(old, new))
        assert "\n".join(each.text for each in lines if each.sign != "+") == old
        assert "\n".join(each.text for each in lines if each.sign != "-") == new


def test_the_changed_word_is_marked_whole():
    lines = diff("wait(30, x)", "wait(300, x)")
    assert [each.text[slice(*each.changed)] for each in lines] == ["30", "300"]
