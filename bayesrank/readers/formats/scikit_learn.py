"""scikit-learn's `cv_results_`: a row per setting and a column per split."""

import re

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError, listing
from bayesrank.readers.formats.export import Export, cell_text, column_names, is_blank

_SPLIT = re.compile(r"split([0-9]{1,9})_((?:test|train)_.+)")
# A search by successive halving scores a setting once per round, on growing resources.
_ROUND = ("iter", "n_resources")


def reshape_cv_results(frame: pd.DataFrame) -> Export | None:
    """Settings are the algorithms and splits the instances. Every scorer has higher better."""
    names = column_names(frame)
    splits: dict[str, dict[int, str]] = {}
    for column in names.values():
        if match := _SPLIT.fullmatch(column.strip()):
            splits.setdefault(match[2], {})[int(match[1])] = column
    tests = tuple(measure for measure in splits if measure.startswith("test_"))
    parameters = [column for key, column in names.items() if key.startswith("param_")]
    if not tests or not (parameters or "params" in names):
        return None
    numbers = sorted(splits[tests[0]])
    if uneven := [measure for measure in splits if sorted(splits[measure]) != numbers]:
        raise InputError(
            f"The splits of {listing(uneven)} are not those of '{tests[0]}'. Keep all the split "
            "columns of cv_results_, or those of one measure."
        )
    rounds = [names[key] for key in _ROUND if key in names]
    settings = pd.DataFrame({name: cell_text(frame[name]) for name in (*parameters, *rounds)})
    settings = settings.reset_index(drop=True).reindex(range(len(frame)))
    settings.insert(0, "setting", _labels(frame, parameters, names.get("params"), rounds))
    own_names = {column.strip()[len("param_") :]: column for column in parameters}
    for name, column in own_names.items():
        is_none = settings["setting"].str.contains(rf"(?:^|, ){re.escape(name)}=None(?:,| |$)")
        settings[column] = settings[column].mask(is_none, "None")
    long = pd.concat([settings] * len(numbers), ignore_index=True)
    long.insert(1, "split", np.repeat([f"split{number}" for number in numbers], len(frame)))
    for measure, columns in splits.items():
        long[measure] = pd.concat([frame[columns[n]] for n in numbers], ignore_index=True)
    long["failed"] = np.all([is_blank(long[measure]) for measure in tests], axis=0)
    summaries = [name for key, name in names.items() if key.startswith(("mean_", "std_", "rank_"))]
    left_out = [f"the columns {listing(summaries)} (summaries of the splits)"] if summaries else []
    if "iter" in names and not (pd.to_numeric(settings[names["iter"]], errors="coerce") == 0).any():
        left_out.append(
            "the settings that successive halving dropped in earlier rounds: since scikit-learn "
            "1.10 only `all_cv_results_` holds them, so read that"
        )
    return Export(
        frame=long,
        layout="scikit-learn cv_results_",
        algorithm=("setting",),
        instance=("split",),
        parameters=own_names,
        score=tests[0] if len(tests) == 1 else None,
        measures=tests,
        failed="failed",
        directions=dict.fromkeys(splits, True),
        subsets=tuple(rounds[:1]),
        notes=(
            "Each cross-validation split counts as an instance. Splits share training data, so "
            "they are less evidence than as many data sets; `br.magnitude.correlated_t_test` "
            "allows for that.",
        ),
        left_out=tuple(left_out),
    )


def _labels(
    frame: pd.DataFrame, parameters: list[str], params: str | None, rounds: list[str]
) -> list[str]:
    """Such as "C=1, kernel=rbf". A setting that was tried twice also gets its row number."""
    if params is not None and cell_text(frame[params]).map(lambda x: x.startswith("{")).all():
        # Only this column tells a parameter that is None from one that does not apply.
        labels = [_setting_text(text) for text in cell_text(frame[params])]
    else:
        cells = {name.strip()[len("param_") :]: cell_text(frame[name]) for name in parameters}
        labels = [
            ", ".join(f"{name}={text.iloc[row]}" for name, text in cells.items() if text.iloc[row])
            for row in range(len(frame))
        ]
    labels = [label or "defaults" for label in labels]
    keys = pd.DataFrame({"setting": labels, **{name: frame[name].to_numpy() for name in rounds}})
    repeated = keys.duplicated(keep=False)
    return [f"{label} (row {i})" if repeated[i] else label for i, label in enumerate(labels)]


def _setting_text(params: str) -> str:
    """Rewrite a printed dict, without evaluating it."""
    text = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", " ".join(params[1:].removesuffix("}").split()))
    text = re.sub(r"(^|, )'(\w+)': ", r"\1\2=", text)
    return re.sub(r"='([^',]+)'(?=, |$)", r"=\1", text)
