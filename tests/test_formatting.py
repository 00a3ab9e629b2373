import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayesrank._core import formatting as fmt

errors = st.none() | st.floats(0, 1)


@given(st.floats(0, 1), errors)
def test_a_sampled_probability_is_true_to_its_digits_and_never_0_or_1(value, mcse):
    text = fmt.format_probability(value, mcse)
    printed = float(text.lstrip("<>"))
    assert 0 < printed < 1
    if text[0] in "<>":
        assert value < printed if text[0] == "<" else value > printed
    else:
        assert abs(printed - value) <= 0.5000001 * 10.0 ** -len(text.split(".")[1])


@pytest.mark.parametrize(
    ("mcse", "text"), [(0.2, "0.12"), (0.008, "0.12"), (0.001, "0.123"), (1e-9, "0.1235")]
)
def test_digits_follow_the_monte_carlo_error(mcse, text):
    assert fmt.format_probability(0.123456, mcse) == text


@given(st.sampled_from([0.001, 0.01, 0.05, 0.1]), st.floats(1e-10, 1e-4), st.sampled_from([-1, 1]))
def test_rounding_never_moves_a_pvalue_onto_a_significance_level(alpha, gap, side):
    assert np.sign(float(fmt.format_pvalue(alpha + side * gap)) - alpha) == side


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=5))
def test_a_column_keeps_two_significant_digits_of_every_number(values):
    printed = [float(text) for text in fmt.format_numbers(values)]
    assert printed == pytest.approx(values, rel=0.051, abs=1e-300)


def test_gaps_infinities_and_negative_zero():
    assert fmt.format_numbers([math.nan, -math.inf, -0.0, 1.5]) == ["–", "-inf", "0.000", "1.500"]
    assert [fmt.format_count(n) for n in (0, 100, math.nan)] == ["0", "100", "–"]
    assert fmt.format_probability(math.nan) == fmt.format_percent(math.nan) == "–"


def test_marks_survive_what_users_do_to_frames():
    frame = pd.DataFrame({"top": [1.0, 0.3141], "won": [1.0, 0.0], "wins": [2.0, 0.5]})
    fmt.mark(frame, probabilities=["top"], shares=["won"], mcse={"top": np.array([0.0, 0.007])})
    fmt.mark(frame, counts=["wins"])
    json.dumps(frame.attrs)
    changed = pd.concat([frame, frame]).head(2).sort_values("top")[["wins", "top", "won"]]
    assert fmt.format_frame(changed).values.tolist() == [
        ["0.5", "0.31", "0.000"],
        ["2.0", ">0.99", "1.000"],
    ]


def test_names_that_hold_commas_stay_apart_in_lists():
    names = ["F=0.5, CR=0.9", "F=0.5,CR=1", "DE (1, 2)", "GA in 1,200"]
    assert fmt.joined(names) == "“F=0.5, CR=0.9”, “F=0.5,CR=1”, DE (1, 2) and GA in 1,200"
    assert fmt.joined([f"{fmt.set_apart(names[0])} (0.7)", "GA"]) == "“F=0.5, CR=0.9” (0.7) and GA"
    assert fmt.format_column(pd.Series([(names[0], "GA")])) == ["“F=0.5, CR=0.9”, GA"]
