import numpy as np
import pytest
from scipy import optimize, special

from bayesrank._core.errors import InputError

ORDERS = """# DATA TYPE: toi
# NUMBER ALTERNATIVES: 4
# NUMBER VOTERS: 1000000004
# ALTERNATIVE NAME 1: Ash: the first
# ALTERNATIVE NAME 2: NA
# ALTERNATIVE NAME 3: Cedar
# ALTERNATIVE NAME 4: Unloved
1000000000: 2, {3, 1}
3: {1,2},3
1: 3,1
"""
OLD = "4\n1,Ash: the first\n2,NA \n3,Cedar\n4,Unloved\n1000000004,1000000004,3\n" + ORDERS.split(
    "Unloved\n"
)[1].replace(":", ",")


@pytest.mark.parametrize(
    "name, n_algorithms, n_voters, n_orders",
    [
        ("00004-00000101.soc", 4, 1256, 24),
        ("00002-00000001.soi", 4, 475, 41),
        ("00003-00000001.toc", 32, 10, 10),
    ],
)
def test_the_published_files(real_data, read, name, n_algorithms, n_voters, n_orders):
    results = read(real_data / "preflib" / name)
    assert (len(results.algorithms), len(results.instances)) == (n_algorithms, n_orders)
    assert results.data["count"].sum() == n_voters


def test_the_published_file_with_ties_and_gaps(real_data, read):
    results = read(real_data / "preflib" / "00032-00000007.toi")
    assert (len(results.algorithms), len(results.instances)) == (20, 15)


def test_the_netflix_orders_give_the_published_worths(real_data, read):
    results = read(real_data / "preflib" / "00004-00000101.soc")
    worst_first = np.argsort(-results.scores.values[:, :, 0])

    def loss(free):
        worths = np.append(0, free)[worst_first]
        remaining = [special.logsumexp(worths[:, : k + 1], axis=1) for k in range(4)]
        return results.data["count"].values @ (sum(remaining) - worths.sum(axis=1))

    assert optimize.minimize(loss, np.zeros(3)).x == pytest.approx(
        [0.684, 0.5526, 1.5832], abs=1e-4
    )


@pytest.mark.parametrize("path, text", [("a.toi", ORDERS), ("a.TOI", OLD), ("stdin", ORDERS)])
def test_counts_are_weights(read_texts, path, text):
    results = read_texts({path: text})
    assert results.algorithms == ("Ash: the first", "NA", "Cedar")
    np.testing.assert_array_equal(results.scores[:, :, 0], [[2, 1, 2], [1, 1, 3], [2, np.nan, 1]])
    assert results.data["count"].values.tolist() == [1e9, 3, 1]
    assert results.reading.left_out == ("'Unloved': in no order",)
    assert 'missing="worst"' in results.reading.notes[0]


def test_alternatives_of_one_name_stay_apart(read_texts):
    results = read_texts({"a.toi": ORDERS.replace("Cedar", "NA")})
    assert results.algorithms[1:] == ("NA (2)", "NA (3)")


def test_files_are_pooled_only_on_request(read_texts):
    files = {"set/a.toi": ORDERS, "set/b.toi": OLD, "set/info.txt": "Name: x"}
    with pytest.raises(InputError, match="2 separate studies"):
        read_texts(files)
    assert read_texts(files, where={"file": ["b.toi"]}).scores.shape == (3, 3, 1)
    assert read_texts(files, where={"file": ["a.toi", "b.toi"]}).scores.shape == (6, 3, 1)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("1: 3,1\n", "", "announces 1000000004 voters"),
        ("3,1\n", "3,3\n", "Line 10 .* twice"),
        ("3,1\n", "3,9\n", "alternative 9"),
        ("3,1\n", "3 1\n", "Line 10 .* not an order"),
        ("{1,2}", "{1,2", "Line 9 .* not an order"),
    ],
)
def test_faults_are_placed(read_texts, old, new, message):
    with pytest.raises(InputError, match=message):
        read_texts({"a.toi": ORDERS.replace(old, new)})


def test_options_that_contradict_the_format(read_texts):
    for options in ({"higher_is_better": True}, {"score": "x"}, {"instance": ["x"]}):
        with pytest.raises(InputError, match=f"`{next(iter(options))}="):
            read_texts({"a.toi": ORDERS}, **options)
