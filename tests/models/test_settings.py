import re
from inspect import signature

import pytest

import bayesrank as br
from bayesrank._core.reading_options import READING_OPTIONS
from bayesrank.cli.flags import model_options
from bayesrank.cli.main import build_parser
from bayesrank.models.options import checked_evidence, options_of
from bayesrank.models.settings import FIT_OPTIONS, Settings
from bayesrank.web import fields

NOT_SETTINGS = {"source", "higher_is_better", "progress", "executor", "reading"}
TYPED = {"prior": "A=2,B=1", "depth": "1", "combine_runs": "mean", "missing": "worst"}
TYPED |= {"tolerance": "1e-8", "by": "size, kind", "shares": "observed", "draws": "50"}
MEANT = {"prior": {"A": 2, "B": 1}, "depth": 1, "combine_runs": "mean", "missing": "worst"}
MEANT |= {"tolerance": 1e-8, "by": ["size", "kind"], "shares": "observed", "draws": 50, "rng": 1}


def defaults(function):
    parameters = signature(function).parameters
    return {name: p.default for name, p in parameters.items() if name not in NOT_SETTINGS}


def test_the_signatures_are_the_declaration():
    assert defaults(br.fit) == {name: option.default for name, option in FIT_OPTIONS.items()}
    of_model = {name: o.default for name, o in FIT_OPTIONS.items() if o.section != "sampling"}
    assert defaults(br.build_model) == of_model
    assert READING_OPTIONS.keys() <= signature(br.read).parameters.keys()


def test_fit_documents_every_option():
    headings = re.findall(r"^\s*([a-z_, ]+) : ", br.fit.__doc__, flags=re.MULTILINE)
    assert FIT_OPTIONS.keys() <= set(", ".join(headings).split(", "))


def test_a_setting_that_was_not_saved_takes_the_default_of_its_option():
    results = br.Results.from_orderings([["A", "B"], ["B", "A"]])
    evidence = checked_evidence(results, {"rng": 0})
    assert evidence.settings == Settings(prior=(1.0, 1.0))
    assert checked_evidence(results, options_of(evidence)).settings == evidence.settings


def test_the_command_line_and_the_page_read_the_same_text_alike():
    words = [f"--{name.replace('_', '-')}={text}" for name, text in TYPED.items()]
    arguments = build_parser(["rank"]).parse_args(["rank", "results.csv", *words])
    assert model_options(arguments) == defaults(br.fit) | MEANT
    assert fields.model_options(TYPED) == MEANT


@pytest.mark.parametrize("name", ["prior", "depth", "tolerance", "missing", "shares", "rng"])
def test_text_that_is_no_value_names_its_option(name):
    with pytest.raises(br.InputError, match=f"`{name}=` is 'x'"):
        FIT_OPTIONS[name].parse("x")
