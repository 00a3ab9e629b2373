import datetime
import errno
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from bayesrank._core.errors import DataWarning, InputError
from bayesrank.data.logs.results import results_from_traces
from bayesrank.data.reading import Reading
from bayesrank.data.results import Results
from bayesrank.models import evidence
from bayesrank.models.groups import Focus
from bayesrank.posterior.fit import Fit, load
from bayesrank.posterior.storage.netcdf import read_groups, write_groups

DESCRIPTORS = {
    "a/b": [1, 2**62, 3],
    "instance": [0.1, np.nan, np.inf],
    "": [True, False, True],
    "text": ["NA", None, "é\x00"],
    "mixed": pd.Series([1, "1", (2.5, None)], dtype=object),
    "more": [Decimal("1.10"), datetime.date(2020, 1, 2), 10**30],
    "nullable": pd.array([1, None, 3], dtype="Int64"),
    "flag": pd.array([True, None, False], dtype="boolean"),
    "string": pd.array(["x", None, ""], dtype="string"),
    "half": np.array([1, 2, 3], dtype=np.float32),
    "category": pd.Categorical(["z", None, "y"], categories=["z", "y", "x"], ordered=True),
    "bins": pd.cut([1, 5, 9], [0, 4, 10]),
    "when": pd.to_datetime(["2020-01-02", None, "2021-03-04"]),
    "zoned": pd.date_range("2020-03-28", periods=3, tz="Europe/Madrid"),
    "took": pd.to_timedelta([1.5, None, 3], unit="s"),
    "month": pd.period_range("2020-01", periods=3, freq="M"),
}


@pytest.fixture
def reopened(tmp_path):
    def save_and_load(fit):
        fit.save(tmp_path / "fit.nc")
        return load(tmp_path / "fit.nc")

    return save_and_load


@pytest.fixture
def saved(dirichlet_fit, tmp_path):
    dirichlet_fit([3, 2, 1], draws=100).save(tmp_path / "fit.nc")
    return tmp_path / "fit.nc"


@pytest.mark.parametrize(
    "names", [["None", "NA", "a/b", "1", "01", " é😀 ", ""], ["nul\x00", "nul"], ["1", "2"]]
)
def test_names_settings_and_answers_survive(dirichlet_fit, reopened, names):
    results = Results.from_orderings([names, names[::-1]], counts=[2, 0.5])
    reading = Reading(source="\udc80.csv", roles={"a/b": "algorithm"}, notes=("one", "two"))
    options = {"seed": 10**40 + 1, "depth": 2, "tolerance": 0.1, "missing": "worst"}
    fit = dirichlet_fit([2] * len(names), replace(results, reading=reading), draws=20, **options)
    loaded = reopened(fit)
    assert loaded.algorithms == tuple(names)
    assert loaded.settings == fit.settings
    assert loaded.versions == fit.versions
    assert loaded.results.reading == reading
    assert list(map(str, loaded.warnings)) == list(map(str, fit.warnings)) != []
    xr.testing.assert_identical(loaded.results.data, fit.results.data)
    xr.testing.assert_equal(loaded._state.sample_stats, fit._state.sample_stats)
    pd.testing.assert_frame_equal(loaded.summary(), fit.summary(), check_exact=True)


def test_descriptors_of_any_dtype_survive(dirichlet_fit, reopened):
    results = Results.from_orderings([["a", "b"]] * 3)
    table = pd.DataFrame(DESCRIPTORS).set_axis(results.descriptors.index)
    loaded = reopened(dirichlet_fit([1, 1], replace(results, descriptors=table), draws=5))
    pd.testing.assert_frame_equal(loaded.results.descriptors, table, check_exact=True)


def test_a_descriptor_of_unknown_objects_is_saved_as_text_with_a_warning(dirichlet_fit, reopened):
    results = Results.from_orderings([["a", "b"]])
    results = replace(results, descriptors=results.descriptors.assign(file=[Path("p.tsp")]))
    with pytest.warns(DataWarning, match="'file'.*saved as text"):
        loaded = reopened(dirichlet_fit([1, 1], results, draws=5))
    assert loaded.results.descriptors["file"].tolist() == ["p.tsp"]


def test_traces_and_normalisation_survive(dirichlet_fit, reopened):
    results = results_from_traces(
        algorithm=list("aabb"),
        instance=list("pppp"),
        run=None,
        score=[9, 4, 8, 5],
        efforts={"evaluations/s": [1, 10, 1, 10]},
        higher_is_better=False,
        after_end="keep",
    ).normalise("deviation")
    loaded = reopened(dirichlet_fit([1, 1], results, draws=5)).results
    assert loaded.at(5).to_frame()["score"].tolist() == [125, 100]
    assert loaded.normalisation.references["reference"].to_dict() == {"p": 4}
    xr.testing.assert_identical(loaded.data, results.data)


def test_the_focus_survives(fit_from_draws, reopened):
    whole = fit_from_draws(
        np.random.default_rng(0).normal(size=(2, 5, 3, 2)), shares=(0.5, 0.3, 0.2)
    )
    fit = Fit(
        whole._state.focused(Focus(kept={"stratum": (np.int64(0), 2)}, labels={"strata": "two"}))
    )
    loaded = reopened(fit)
    assert loaded._state.focus == fit._state.focus
    assert loaded.pairwise().equals(fit.pairwise())


def test_a_loaded_fit_needs_its_file_no_longer(saved):
    fit = load(saved)
    fit.save(saved)
    before = load(saved).summary()
    saved.unlink()
    assert fit.summary().equals(before)


def test_xarray_opens_the_file(saved):
    with xr.open_datatree(saved, engine="h5netcdf") as tree:
        assert tree["posterior"]["weights"].sel(algorithm="a0").shape == (4, 100)


def test_loading_imports_no_pymc(saved):
    code = (
        "import sys, bayesrank; repr(bayesrank.load(sys.argv[1]));"
        "assert not {'pymc', 'pytensor', 'nutpie'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, saved], check=True)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    fit, before = load(saved), saved.read_bytes()
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        fit.save(saved)
    assert list(saved.parent.iterdir()) == [saved]
    assert saved.read_bytes() == before


def test_one_changed_bit_among_the_draws_is_noticed(saved):
    content = bytearray(saved.read_bytes())
    content[content.index(load(saved).idata.posterior["weights"].values[0, 0].tobytes())] ^= 1
    saved.write_bytes(content)
    with pytest.raises(InputError, match=r"damaged.*checksum"):
        load(saved)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_text("a,b\n1,2\n"), "not a saved fit"),
        (lambda path: path.write_bytes(path.read_bytes()[:-500]), "damaged"),
        (lambda path: xr.Dataset({"x": 1}).to_netcdf(path, engine="h5netcdf"), "but not a saved"),
    ],
)
def test_other_files_are_refused(saved, spoil, message):
    spoil(saved)
    with pytest.raises(InputError, match=message):
        load(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    with h5py.File(saved, "r+") as file:
        file.attrs.update(bayesrank_format=3, saved_by="9.0")
    with pytest.raises(InputError, match=r"format 3, from bayesrank 9\.0.*Upgrade"):
        load(saved)


def test_a_changed_ranking_rule_leaves_a_saved_fit_as_it_was(saved, monkeypatch):
    before = load(saved).summary()
    monkeypatch.setattr(evidence, "to_rankings", None)
    monkeypatch.setattr(evidence, "describe", None)
    pd.testing.assert_frame_equal(load(saved).summary(), before)


@pytest.mark.parametrize(
    ("group", "key", "old", "new"),
    [
        ("/", "settings", '"depth"', '"novelty"'),
        ("model", "terms", '"intercept"', '"novelty"'),
        ("model", "family", '"plackett-luce"', '"novelty"'),
    ],
)
def test_a_later_option_asks_for_an_upgrade(saved, group, key, old, new):
    groups = read_groups(saved)
    groups[group].attrs[key] = groups[group].attrs[key].replace(old, new)
    write_groups(groups, saved)
    with pytest.raises(InputError, match=r"uses 'novelty'.*Upgrade"):
        load(saved)
