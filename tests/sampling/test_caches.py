"""A fit does not depend on the state of the disk."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bayesrank as br
from bayesrank._core import caches
from bayesrank.models.kernels import jit, plan
from bayesrank.sampling.native import callbacks

FIT = """import sys, bayesrank as br, bayesrank.sampling.builders
before = "arviz" in sys.modules  # PyMC 5 imports it
fit = br.fit(br.Results.from_orderings([["ash", "birch"]] * 7), rng=1)
fit.summary()
assert before or not {"arviz", "matplotlib", "scipy.stats"} & set(sys.modules)
import nutpie
assert sys.modules["nutpie.sample"].arviz.from_dict is sys.modules["arviz"].from_dict
print(fit.prob_best()["ash"])"""


def test_a_file_cut_anywhere_is_dropped_and_a_whole_one_kept(tmp_path):
    (folder := tmp_path / "kernels").mkdir()
    code = pickle.dumps({"name": "a.b.c", "code": b"....."}, protocol=-1)
    for suffix, content in {"nbc": code, "nbi": pickle.dumps("0.61", protocol=-1) + code}.items():
        (folder / f"whole.{suffix}").write_bytes(content)
        (folder / f"zeros.{suffix}").write_bytes(bytes(len(content)))
        for length in range(len(content)):
            (folder / f"{length}.{suffix}").write_bytes(content[:length])
    assert caches.usable_cache(tmp_path) == tmp_path
    assert sorted(path.name for path in folder.iterdir()) == ["whole.nbc", "whole.nbi"]


def test_a_read_only_cache_is_copied(tmp_path, monkeypatch):
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels" / "whole.nbc").write_bytes(pickle.dumps(1))
    (tmp_path / "kernels" / "cut.nbc").touch()
    monkeypatch.setattr(caches, "is_writable", lambda _: False)  # root could write anyway
    copy = caches.usable_cache(tmp_path)
    assert [path.name for path in copy.glob("*/*")] == ["whole.nbc"]
    assert len(list(tmp_path.glob("*/*"))) == 2


@pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")
def test_a_fit_needs_neither_a_home_nor_a_whole_cache(tmp_path):
    wins = br.Results.from_orderings([["ash", "birch"]] * 7)
    expected = br.fit(wins, rng=1).prob_best()["ash"]
    for source in (plan, callbacks):
        folder = jit.cache_folder(Path(source.__file__).parent)
        shutil.copytree(folder, tmp_path / "cache" / folder.name)
    cut = list(tmp_path.glob("cache/*/*/*_record_draw*.nbc"))
    for path in cut:
        path.write_bytes(path.read_bytes()[:500])
    (tmp_path / "file").touch()
    settings = {"HOME": str(tmp_path / "file" / "home"), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    kept = {k: v for k, v in os.environ.items() if k not in {"PYTENSOR_FLAGS", "XDG_CACHE_HOME"}}
    done = subprocess.run(
        [sys.executable, "-c", FIT], env=kept | settings, capture_output=True, text=True
    )
    assert done.stdout.strip() == str(expected), done.stderr
    assert any(path.exists() and path.stat().st_size > 500 for path in cut)  # made anew
    assert "fast sampler" not in done.stderr
    assert "Warning" not in done.stderr.replace("DataWarning", "").replace("ModelWarning", "")
    assert "Sampling" not in done.stderr  # no progress bar where the output is redirected
