"""A small table for each way in which a right file could give the wrong winner."""

import numpy as np
import pytest
from scipy import stats

import bayesrank as br
from bayesrank._core.questions import Question


@pytest.fixture
def read(cases, read_text):
    return lambda name, **options: read_text(cases / "reading" / name, **options)


HIGHER = {"higher_is_better": True}


@pytest.mark.parametrize(
    ("name", "options", "shape", "ranks"),
    [
        ("dataset_named_like_a_size.csv", HIGHER, (5, 3), {"rowan": 1.4, "larch": 1.6, "alder": 3}),
        ("transposed.md", {"algorithms_as_rows": True}, (3, 4), {"Larch": 4 / 3, "Rowan": 5 / 3}),
        ("instance_first.json", HIGHER, (4, 3), {"larch": 1.25, "rowan": 2, "alder": 2.75}),
        ("grouped_header.xlsx", HIGHER, (5, 6), {"larch": 1.2, "rowan": 1.8, "alder": 3}),
        ("summary_by_numbers.csv", HIGHER, (3, 4), {"larch": 4 / 3, "rowan": 2}),
        ("average_and_weight.csv", HIGHER, (5, 3), {"larch": 1.2, "rowan": 2}),
        ("found_flag.csv", {}, (3, 3), {"larch": 4 / 3, "rowan": 7 / 3, "alder": 7 / 3}),
        ("found_flag.csv", {"status": "found"}, (3, 3), {"larch": 4 / 3, "rowan": 7 / 3}),
        ("first_candidate.csv", {}, (2, 2), {"larch": 1, "rowan": 2}),
        ("null_is_failure.json", {"failed": ""}, (3, 2), {"larch": 4 / 3, "rowan": 5 / 3}),
        ("mean_plus_sd.md", {}, (3, 3), {"Larch": 4 / 3, "Rowan": 2, "Alder": 2.5}),
        ("makebox.tex", {}, (3, 3), {"Alder": 4 / 3, "Larch": 5 / 3, "Rowan": 3}),
        ("link_brackets.md", HIGHER, (2, 2), {"Larch": 1, "Rowan": 2}),
    ],
)
def test_the_right_ranks(name, options, shape, ranks, read, mean_ranks):
    results, _ = read(name, **options)
    assert (len(results.instances), len(results.algorithms)) == shape
    assert mean_ranks(results)[list(ranks)].to_dict() == pytest.approx(ranks)


def test_the_question_on_orientation_shows_both_readings(read):
    with pytest.raises(Question, match="algorithms: 'Larch', 'Rowan'") as asked:
        read("transposed.md")
    assert "algorithms: 'Bakery', 'Ferry'" in str(asked.value)
    [point] = asked.value.points
    assert {choice.keywords[point.option] for choice in point.choices} == {True, False}


def test_a_settled_doubt_stops_warning(read):
    assert [note.subject for note in read("instance_first.json")[0].reading.doubts] == [
        "orientation"
    ]
    results, warned = read("instance_first.json", algorithms_as_rows=True)
    assert (results.algorithms, results.reading.doubts, warned) == (
        ("larch", "rowan", "alder"),
        (),
        "",
    )


def test_what_is_no_score_is_named(read):
    assert "'Core index' (summaries" in read("summary_by_numbers.csv")[1]
    assert read("average_and_weight.csv")[0].descriptors["weight"].tolist() == [2, 1, 1, 3, 1]


@pytest.mark.parametrize(
    ("name", "options"), [("found_flag.csv", {}), ("null_is_failure.json", {"failed": ""})]
)
def test_failures_are_counted(name, options, read):
    assert np.isinf(read(name, **options)[0].to_frame()["score"]).sum() == 2


def test_variants_do_not_become_runs(read, mean_ranks):
    with pytest.raises(Question) as asked:
        read("variant_column.csv")
    assert asked.value.suggestion == {"algorithm": ["algorithm", "encoding"]}
    ranks = mean_ranks(read("variant_column.csv", **asked.value.suggestion)[0])
    assert (len(ranks), ranks.idxmin()) == (5, "larch, fine")


@pytest.mark.parametrize("options", [{}, {"run": "seed"}, {"average": "episode"}])
def test_episodes_are_averaged_within_a_seed(options, read):
    results, warned = read("episodes.csv", **HIGHER, **options)
    [larch, rowan] = results.scores.values[0]
    assert larch[:2] == pytest.approx([10, 31])
    assert stats.mannwhitneyu(larch, rowan).pvalue == pytest.approx(0.7)
    assert bool(warned) == ("average" not in options)


def test_episodes_are_runs_if_the_user_says_so(read):
    assert read("episodes.csv", run=["seed", "episode"])[0].scores.shape == (1, 2, 30)


def test_a_doubt_stands_beside_the_headline(read, tmp_path):
    results, _ = read("instance_first.json", **HIGHER)
    text = br.report(results, tmp_path / "report.html", rng=1).read_text("utf-8")
    assert text.index("if the table was read rightly") < text.index("if it is the other way round")
    assert text.index("if it is the other way round") < text.index("probability")
