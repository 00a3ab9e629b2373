import io
import warnings

import pytest

import bayesrank as br


def _stream(content, name="results.csv"):
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    stream.name = name
    return stream


@pytest.fixture(scope="session")
def read_text():
    """Read text or bytes as a file, lower being better. Returns results and warnings."""

    def read(content, name="results.csv", **options):
        source = _stream(content, name) if isinstance(content, str | bytes) else content
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            results = br.read(source, **{"higher_is_better": False, **options})
        assert all(issubclass(each.category, br.DataWarning) for each in caught)
        return results, " ".join(str(each.message) for each in caught)

    return read


@pytest.fixture(scope="session")
def cells():
    """The scores that were not blank, as {(instance, algorithm): [score of each run]}."""

    def cells(results):
        found = {}
        for row in results.to_frame().dropna().itertuples():
            found.setdefault((row.instance, row.algorithm), []).append(row.score)
        return found

    return cells


@pytest.fixture(scope="session")
def mean_ranks():
    """Each algorithm's mean rank over the instances, computed by pandas from the means of runs."""

    def mean_ranks(results):
        frame = results.to_frame()
        means = frame.groupby(["instance", "algorithm"], observed=True)["score"].mean().unstack()
        return means.rank(axis=1, ascending=not results.higher_is_better).mean()

    return mean_ranks
