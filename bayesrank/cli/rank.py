"""`bayesrank rank`."""

import argparse
from typing import TYPE_CHECKING

from bayesrank._core.errors import InputError
from bayesrank._core.files import check_writable
from bayesrank._core.formatting import mark
from bayesrank._core.options import NAMES, Keywords
from bayesrank._core.validation import check_probability
from bayesrank.cli.flags import (
    add_choice,
    add_level,
    add_model_arguments,
    model_options,
    values_of,
)
from bayesrank.cli.output import MACHINE_FORMATS, add_format_argument, print_remark, print_table
from bayesrank.cli.reading import add_reading_arguments, read_results

if TYPE_CHECKING:
    import pandas as pd

    from bayesrank.posterior.fit import Fit

# The term whose values these tables take one by one, and so do not average over.
_ALONG = {"strata": "strata", "curve": "covariates", "changes": "covariates"}
_OF_FACTORS = {"effects": "levels", "variation": "shares", "interactions": "interactions"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    add_reading_arguments(parser)
    add_model_arguments(parser)
    add_format_argument(parser)
    add_choice(
        parser,
        "--table",
        [
            "summary",
            "leaderboard",
            "pairs",
            "strata",
            "curve",
            "changes",
            "specialists",
            *_OF_FACTORS,
        ],
        "a row per algorithm, the same with ranks and tiers, per pair, per stratum and algorithm, "
        "per covariate value and algorithm, per change of leader along the covariate, per "
        "algorithm on its wins against its lower places, per level of a factor, per factor on its "
        "share of the variation, or per pair of levels",
    )
    purpose = "with --table strata: answer per value of these of the strata's descriptors alone"
    parser.add_argument("--per", type=NAMES.parse, metavar=NAMES.placeholder, help=purpose)
    purpose = "with --table leaderboard: rank intervals that hold for all algorithms at once"
    parser.add_argument("--simultaneous", action="store_true", help=purpose)
    purpose = "with --table leaderboard: what orders the algorithms"
    add_choice(parser, "--rank-by", ["win_rate", "mean"], purpose)
    add_level(parser)
    add_choice(parser, "--interval", ["equal-tailed", "hdi"], "the kind of credible interval")
    parser.add_argument("--save", metavar="FILE", help="also write the fit, for bayesrank.load")


def run(arguments: argparse.Namespace) -> None:
    """Read, fit and print."""
    check_probability("level", arguments.level)
    options, interval = model_options(arguments), values_of(arguments, ["level", "interval"])
    if arguments.table == "strata" and not arguments.by:
        raise InputError("`--table strata` needs strata. Name their descriptor in `by=`.")
    if arguments.per and arguments.table != "strata":
        raise InputError("`--per` concerns the table of strata. Add `--table strata`.")
    board = arguments.table == "leaderboard"
    if not board and (arguments.simultaneous or arguments.rank_by != "win_rate"):
        raise InputError("`--simultaneous` and `--rank-by` need `--table leaderboard`.")
    if board and arguments.interval != "equal-tailed":
        raise InputError("The leaderboard's intervals are equal-tailed. Leave out `--interval`.")
    if arguments.table in {"curve", "changes"} and len(options["covariates"] or ()) != 1:
        raise InputError(f"`--table {arguments.table}` needs exactly one name in `covariates=`.")
    if arguments.table == "specialists" and arguments.model != "two-stage":
        raise InputError('`--table specialists` needs `model="two-stage"`.')
    needed = "interactions" if arguments.table == "interactions" else "factors"
    if arguments.table in _OF_FACTORS and not options[needed]:
        raise InputError(f"`--table {arguments.table}` needs `{needed}=`.")
    if arguments.save:
        check_writable(arguments.save, keep=arguments.files)
    results = read_results(arguments)

    from bayesrank.data.selection import descriptor_name
    from bayesrank.inference import fit
    from bayesrank.posterior.display import MODEL_FREE_COLUMNS, wins_block
    from bayesrank.posterior.display import caption as caption_of
    from bayesrank.posterior.fit import state_of

    per = [descriptor_name(results, name) for name in arguments.per] if arguments.per else None
    fitted = fit(results, **options)
    if arguments.save:
        fitted.save(arguments.save)
    if board:
        table = fitted.leaderboard(**values_of(arguments, ["level", "simultaneous", "rank_by"]))
        print_table(table, arguments.format, table.attrs["caption"])
        return
    along = "" if per else _ALONG.get(arguments.table, "")
    caption = caption_of(state_of(fitted), along=along, **interval)
    if arguments.table in _OF_FACTORS:
        effects = fitted.effects(**interval)
        table, caption = getattr(effects, _OF_FACTORS[arguments.table]), effects.caption
    elif arguments.table == "strata":
        table = fitted.per_stratum(by=per, **interval)
    else:
        table = _table(fitted, arguments.table, interval)
    if "prob_most_wins" in table and arguments.format not in MACHINE_FORMATS:
        of_wins, wins = wins_block(table, fitted.unit, fitted.settings, arguments.level)
        narrow = table.drop(columns=MODEL_FREE_COLUMNS)
        print_table(narrow, arguments.format, caption)
        print()
        print_table(wins, arguments.format, of_wins)
    else:
        print_table(table, arguments.format, caption)
    print_remark(repr(fitted.diagnostics), arguments.format)


def _table(fit: "Fit", name: str, interval: Keywords) -> "pd.DataFrame":
    if name == "changes":
        return fit.leader_changes(level=interval["level"])
    if name == "curve":
        curve = fit.curve(**interval).drop_dims("observed")
        table = curve.to_dataframe().rename_axis([curve.attrs["covariate"], "algorithm"])
        return mark(table, probabilities=table.columns)
    queries = {"pairs": fit.pairwise, "specialists": fit.specialists}
    return queries.get(name, fit.summary)(**interval)
