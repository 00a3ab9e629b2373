"""What the names of columns and rows usually mean."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_QUALIFIERS = _words("id ids name names no nr num number idx index label file of the key")
_ROLES = {
    "algorithm": _words(
        """algorithm alg algo method classifier regressor solver optimizer optimiser model learner
        estimator heuristic metaheuristic framework approach technique system agent driver player
        competitor contestant team candidate configuration config variant strategy planner tool
        pipeline algoritmo algorithme algorithmus metodo methode verfahren"""
    ),
    "instance": _words(
        """instance inst problem prob dataset data ds db database task function func fun fn fid iid
        benchmark testcase case testfunction testproblem probleminstance graph environment env game
        race match contest series scenario map circuit corpus instancia instanz problema probleme
        datensatz funcion fonction"""
    ),
    "run": _words(
        """run seed rep repeat repetition replicate replication replica trial fold cvfold split
        execution resample randomseed randomstate rngseed iteration iter attempt lauf ejecucion"""
    ),
    "subset": _words("metric measure indicator qualityindicator statistic stat criterion subset"),
    "status": _words("status runstatus exitstatus solverstatus outcome"),
    "direction": _words(
        """direction sense objectivesense higherisbetter greaterisbetter lowerisbetter maximize
        maximise maximization maximisation minimize minimise minimization minimisation"""
    ),
    "effort": _words(
        """evaluation eval nevals nevaluations functionevaluation fitnessevaluation feval fe nfe
        nfev budget effort step timestep generation gen epoch checkpoint"""
    ),
    "time": _words(
        "time times second sec cputime cpusecond walltime wallclock elapsed elapsedtime runtime t"
    ),
    "optimum": _words("optimum opt optimal fopt bks bestknown bestknownsolution optimalvalue"),
}
_BOUND = re.compile(r"(best )?(lb|ub|(lower|upper) ?bound)|best known \w+|bkv")
_INSTANCE_NAME = re.compile(
    r"(f|i|p|q|t|ds?|func?|function|problem|instance|inst|data ?set|task|case|zdt|dtlz|"
    r"wfg|uf|cec) ?\d+|(fashion ?)?mnist|cifar ?\d*|svhn|imagenet.*|coco|iris|wine|"
    r"glass|ionosphere|sonar|cora|citeseer|pubmed|mnli|qqp|qnli|sst ?2|mrpc|rte|cola|mmlu|"
    r"gsm8k|hellaswag|humaneval|sphere|rastrigin|rosenbrock|ackley|griewank|schwefel|"
    r"(halfcheetah|hopper|walker2d|pong).*"
)
_ALGORITHM_NAME = re.compile(
    r"(ga|sa|de|ts|rf|abc|alg.?|clf) ?\d*|.* \d+b( .*)?|(.* )?(pso|aco|gwo|ils|vns|grasp|"
    r"cma ?es|nsga ?i*|moea ?d|svm|k ?nn|mlp|cnn|rnn|lstm|gru|gcn|gat|xgboost|lightgbm|catboost|"
    r"adaboost|random forest|resnet|vgg|densenet|vit|bert|roberta|gpt|llama|claude|gemini|qwen|"
    r"mistral|dqn|ppo|sac|a2c|td3|cplex|gurobi|greedy|baseline|ours|proposed)([ \d].*)?|"
    r"(random|chance|majority|human)( .*)?"
)
_KNOWN_NAMES = {"instance": _INSTANCE_NAME, "algorithm": _ALGORITHM_NAME}
_UNIT = re.compile(r".*([(\[] ?(m?s|sec|min|h|k?g|[kmb]|[kmg]i?b|usd) ?[)\]]|/s\)?|\$[^$]*)", re.I)
_WITH_RUN = re.compile(r"(.+?)[ _./-]+((?:run|seed|rep|repetition|fold|trial)[ _#=.-]*\d+)", re.I)
# One of these may be a data set, though several are a count.
_THINGS = _words(
    """sample feature attribute class node vertex edge city job machine variable var constraint
    clause item example row column arc customer vehicle"""
)
_SIZE_WORDS = _THINGS | _words(
    """size dimension dimensionality dim vertices cities length radius density objectives year noise
    capacity params parameters flop gflop"""
)
_ITEMS = _words("doc document sample question query example item prompt image topic")
_MACHINERY = _words("job worker process gpu host machine node experiment exp")
_SIZE_QUALIFIERS = _words("n m d k nb num number no of per problem instance train test graph total")
_SIZE_HINTS = _SIZE_WORDS | _words(
    "n num number count id index seed perc percent ratio rate param weight flag len"
)
_GAINS = _words(
    """accuracy acc auc auroc precision recall reward return quality hv hypervolume bleu kappa mcc
    fscore psnr ssim ndcg mrr r2 rouge iou miou sensitivity specificity throughput fps correct"""
)
_RESOURCES = _words("time runtime duration second latency memory")
_LOSSES = _RESOURCES | _words(
    """error err loss cost rmse mse mae mape smape mase regret gap makespan position rank place igd
    logloss rpd par10 lpips perplexity wer"""
)
_MEASURE_WORDS = _GAINS | _LOSSES | _words("score value result fitness objective obj performance")
_SPREAD_WORDS = _words("std sd stdev stddev stderr se sem dev deviation variance iqr ci mad")
_CENTRE_WORDS = _words("mean avg average median")
_EXTREME_WORDS = _words("best worst min max minimum maximum")
_TOTAL_WORDS = _words("total subtotal overall geomean")
_SUMMARY_KINDS = {
    "rank": _words("rank ranking"),
    "tally": _words("win winner tie loss losses count solved wtl wdl"),
    "extreme": _EXTREME_WORDS | _words("oracle vbs virtual"),
    "spread": _SPREAD_WORDS,
}
_WEAK_SUMMARY_WORDS = _SPREAD_WORDS | _SUMMARY_KINDS["extreme"] | _words("sum count all media")
_SUMMARY_WORDS = _words("summary iqm promedio moyenne mittelwert durchschnitt gesamt summe").union(
    _CENTRE_WORDS, _TOTAL_WORDS, _SUMMARY_KINDS["rank"], _SUMMARY_KINDS["tally"] - {"count"}
)
_SUMMARY_QUALIFIERS = _MEASURE_WORDS | _words(
    "of no num number grand geometric arithmetic harmonic friedman final standard over dataset"
)
_SUMMARY_HINT = re.compile("|".join(["/", "value", *sorted(_SUMMARY_WORDS | _WEAK_SUMMARY_WORDS)]))
_DATA_SPLITS = _words("train training test testing val valid validation dev")
_COUNT_OF = re.compile(r"#(?!\s*\d+\s*$).|(number|num|no\.?)[ _]of[ _]|num_|\|\w\|$", re.I)
_INDEX_NAME = re.compile(r"(|#|index|idx|id|no\.?|nr\.?|row|unnamed: ?\d+|level_\d|\.\.\.1)", re.I)


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a name in lower case, without accents or a unit in brackets.

    >>> words_of("ExecutionId"), words_of("CPU time (s)")
    (('execution', 'id'), ('cpu', 'time'))
    """
    plain = unicodedata.normalize("NFKD", name[:200])
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    plain = re.sub(r"(?<=\S)\s*[(\[][^()\[\]]*[)\]]$", "", plain)
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", plain).lower()))


def _among(word: str, known: frozenset[str]) -> bool:
    singular = word.removesuffix("es" if word.endswith("sses") else "s")
    return word in known or (len(word) > 3 and singular in known)


def _mentions(name: str, known: frozenset[str]) -> bool:
    return any(_among(word, known) for word in words_of(name))


def _consists_of(name: str, known: frozenset[str], qualifiers: frozenset[str]) -> bool:
    allowed = all(_among(word, known) or _among(word, qualifiers) for word in words_of(name))
    return allowed and _mentions(name, known)


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    """The role that a column's name suggests.

    >>> [role_of(name) for name in ["classifier_name", "Data set", "Rep", "Model 2"]]
    ['algorithm', 'instance', 'run', None]
    """
    words = words_of(name)
    if words in {("iterations",), ("iters",), ("n", "iter")}:
        return "effort"
    # A corner cell such as "Dataset / Method" names the rows first.
    corner = re.split(r"[/\\]", name)
    if len(corner) == 2 and {role_of(part) for part in corner} == {"algorithm", "instance"}:
        return role_of(corner[0])
    core = [word for word in words if word not in _QUALIFIERS]
    for candidate in ("".join(words), "".join(core), re.sub("(name|id)$", "", "".join(words))):
        for role, known in _ROLES.items():
            if _among(candidate, known):
                return role
    return None


def is_index(name: str) -> bool:
    """Whether the name is one that row numbers and row names go by."""
    return bool(_INDEX_NAME.fullmatch(name))


def is_id(name: str) -> bool:
    """Whether the name ends like "config_id"."""
    return words_of(name)[-1:] in {("id",), ("idx",), ("index",), ("name",)}


def are_subsets(labels: list[str]) -> bool:
    """Whether the labels are like "train" and "test", or like "mean" and "std"."""
    if not 1 < len(labels) < 100:
        return False
    return {label.casefold() for label in labels} <= _DATA_SPLITS or all(map(is_statistic, labels))


@lru_cache(maxsize=4096)
def is_size(name: str) -> bool:
    """Whether the whole name says that it describes an instance, as "# Dimensions" does."""
    return bool(_COUNT_OF.match(name)) or _consists_of(name, _SIZE_WORDS, _SIZE_QUALIFIERS)


def is_count(name: str, *, letters: bool = False) -> bool:
    """Whether the name is that of a size, and could hardly be anything else."""
    if letters and name in {"n", "N", "m", "d", "k"}:
        return True
    several = name[-1:] == "s" and name[:-1].lower() in _ROLES["instance"] | _ROLES["run"]
    return several or (is_size(name) and name.casefold() not in _THINGS)


def is_item(name: str) -> bool:
    """Whether the name is that of the items of a benchmark, such as "doc_id"."""
    words = [word for word in words_of(name) if word not in _QUALIFIERS]
    if role_of(name) or len(words) > 1 or _mentions(name, _MACHINERY) or is_episode(name):
        return False
    return words_of(name)[-1:] in {("id",), ("idx",), ("qid",)} or bool(_ITEMS & {*words})


def is_episode(name: str) -> bool:
    """Whether the name is that of the repeats within one run."""
    return bool({"episode", "ep", "rollout"} & set(words_of(name))) and not is_measure(name)


def hints_at_size(name: str) -> bool:
    """Whether the name may describe an instance, though an algorithm could bear it too."""
    return _mentions(name, _SIZE_HINTS) or name.lower() in {"m", "d", "k", "p", "train"}


def is_bound(name: str) -> bool:
    """Whether the name is that of the optimum or a bound on it, such as "LB"."""
    starred = name.lower() in {"f*", "z*"}
    return starred or role_of(name) == "optimum" or bool(_BOUND.fullmatch(" ".join(words_of(name))))


def suspicion(name: str, kind: str) -> int:
    """From -1 to 3, how strongly the name says that it is no `kind`, algorithm or instance."""
    if _KNOWN_NAMES[kind].fullmatch(" ".join(words_of(name))):
        return -1
    sure = is_count(name) or is_bare_measure(name) or is_bound(name) or summary_level(name) > 0
    sure |= bool(name and is_index(name)) or (len(name) > 1 and role_of(name) in {"effort", "time"})
    sure |= kind == "instance" and _mentions(name, _CENTRE_WORDS | {"geomean"})
    hinted = sure or (len(words_of(name)) < 4 and (hints_at_size(name) or is_measure(name)))
    # A letter in brackets is often the size of a model, but no part of a data set's name.
    return 2 + hinted if _has_unit(name) and (hinted or kind == "instance") else hinted + sure


def hints_at_measure(name: str) -> bool:
    """Whether the name is that of a measure, has a unit, or is like "best_top1"."""
    first, *rest = words_of(name) or ("",)
    return is_measure(name) or _has_unit(name) or bool(rest and first in _EXTREME_WORDS)


def _has_unit(name: str) -> bool:
    """Whether the name ends in a unit, as "Memory (MB)" does."""
    return bool(_UNIT.fullmatch(name)) and name.count("$") < 2


def likeness_to_instances(names: Sequence[str], beside: Sequence[str] = ()) -> float:
    """Points for labels being instances, or against. `beside` holds summaries and descriptors.

    >>> likeness_to_instances(["F1", "F2", "Hill"]), likeness_to_instances(["Larch", "Ours"])
    (4.0, -1.0)
    """
    spelt = [words_of(name) for name in names[:100]]
    points = 0.0
    for sign, (role, pattern) in zip((1, -1), _KNOWN_NAMES.items(), strict=True):
        known = sum(
            bool(pattern.fullmatch(" ".join(w))) or (len(w) == 2 and w[0] in _ROLES[role])
            for w in spelt
        )
        share = known / max(len(spelt), 1)
        points += sign * (
            4 if known > 1 and share >= 0.5 else min(known, 2) * (share >= 0.1 or known > 2)
        )
    if not points and len(spelt) > 2 and len({w[:1] for w in spelt}) == 1:
        # A family, such as 'atari_pong' and 'atari_alien'.
        points += all(len(w) > 1 and w[1].isalpha() for w in spelt)
    # Scores are averaged over instances, and it is algorithms that have parameters.
    marks = _words("mean avg average overall total wins params parameters flops")
    extras = [name for name in beside if summary_level(name) or is_size(name)]
    points += 1.5 * any(marks.intersection(words_of(name)) for name in extras)
    # Sizes and bounds belong to instances, and so stand among the algorithms.
    points -= 3 * any(map(is_bound, beside))
    return points - 1.5 * any(
        is_count(name) and _mentions(name, _THINGS | {"number", "dimension"}) for name in beside
    )


def runs_against(name: str, higher_is_better: object) -> bool:
    """Whether the name is that of a measure with the other direction."""
    if _mentions(name, _LOSSES | {"ub"}):
        return higher_is_better is (words_of(name)[0] != "neg")
    return higher_is_better is False and _mentions(name, _GAINS | {"lb", "score"})


def implausibility(name: str, higher_is_better: object) -> tuple[bool, ...]:
    """A key that sorts measures, with the likeliest score first."""
    return (
        is_spread(name) or _mentions(name, _words("train training fit predict inference")),
        runs_against(name, higher_is_better),
        is_size(name),
        _mentions(name, _RESOURCES) or role_of(name) in {"time", "effort"},
        hints_at_size(name),
        _mentions(name, _EXTREME_WORDS | _words("val valid validation dev precision recall")),
        not _mentions(name, _MEASURE_WORDS | _CENTRE_WORDS | _TOTAL_WORDS),
    )


def is_measure(name: str) -> bool:
    """Whether the name is that of something measured, as "test_accuracy" is."""
    return _mentions(name, _MEASURE_WORDS)


def under_one_measure(names: Sequence[str]) -> list[str]:
    """The names, if they are most, that end in the same measure, as 'AMI WER' and 'LS WER' do."""
    [(ending, _)] = Counter(words_of(name)[-1:] for name in names).most_common(1)
    alike = [name for name in names if words_of(name)[-1:] == ending]
    own = sum(not is_statistic(name) for name in alike)
    return alike if own > max(len(names) / 2, 2) and is_measure("".join(ending)) else []


def is_bare_measure(name: str) -> bool:
    """Whether the whole name is a measure or a comparison, such as "CPU time" or "Speed-up"."""
    comparisons = _words("diff difference improvement improv δ speedup speed gain significance")
    return _consists_of(name, _MEASURE_WORDS | comparisons, _words("up cpu relative rel run"))


def names_measures(name: str) -> bool:
    """Whether a column of this name says what each row measures, as "MetricName" does."""
    return _mentions(name, _words("metric measure indicator criterion"))


def is_the_score(name: str) -> bool:
    """Whether the name says that this is the score, whatever else was measured."""
    return words_of(name) in {("score",), ("value",), ("result",), ("metric", "value")}


def is_spread(name: str) -> bool:
    """Whether the name is that of a standard deviation or the like."""
    return name.strip() == "±" or _mentions(name, _SPREAD_WORDS)


def is_spread_of(name: str, stems: set[tuple[str, ...]]) -> bool:
    """'GA std' is a spread beside the stem 'GA'. Alone, 'SE-ResNet' is an algorithm."""
    words = words_of(name)
    last_word = name.casefold().endswith(("std", "stdev", "stddev", "std)", "±"))
    beside = tuple(word for word in words if word not in _SPREAD_WORDS) in stems - {words}
    return is_spread(name) and (last_word or (beside and not is_spread(words[0])))


def is_centre(name: str) -> bool:
    """Whether the name is that of a mean, a median or a total."""
    return _consists_of(name, _CENTRE_WORDS | _TOTAL_WORDS, _MEASURE_WORDS)


def is_statistic(name: str) -> bool:
    """Whether the whole name is a measure or a statistic of one: "Time", "Mean" or "Best"."""
    known = _MEASURE_WORDS | _SPREAD_WORDS | _CENTRE_WORDS | _EXTREME_WORDS
    return _consists_of(name, known, _words("standard test train cpu"))


@lru_cache(maxsize=4096)
def summary_level(name: str) -> int:
    """2 if a row or column of this name sums up the others, and 1 if it may.

    >>> [summary_level(name) for name in ["Avg. rank", "Best", "Mean Shift"]]
    [2, 1, 0]
    """
    # 'Max' may be a summary, but 'MaxMin' is a heuristic.
    if (
        not _SUMMARY_HINT.search(name.lower())
        or sum(w in _EXTREME_WORDS for w in words_of(name)) > 1
    ):
        return 0
    tally = r"w ?/ ?[tdl] ?/ ?[tdl]|[-+=≈~−] ?/ ?[-+=≈~−] ?/ ?[-+=≈~−]|p.?value"
    certain = _consists_of(name, _SUMMARY_WORDS, _SUMMARY_QUALIFIERS | _WEAK_SUMMARY_WORDS)
    if re.fullmatch(tally, name, re.I) or (certain and len(words_of(name)) > 1):
        return 2
    return int(_consists_of(name, _SUMMARY_WORDS | _WEAK_SUMMARY_WORDS, _SUMMARY_QUALIFIERS))


def summary_kind(name: str) -> str:
    """What a summary of this name would be: "rank", "tally", "extreme", "spread" or "centre"."""
    return next((k for k, words in _SUMMARY_KINDS.items() if _mentions(name, words)), "centre")


def split_run(name: str) -> tuple[str, str] | None:
    """The two parts of a name that ends in the number of a run.

    >>> split_run("GA_seed42"), split_run("GA_100")
    (('GA', 'seed42'), None)
    """
    match = _WITH_RUN.fullmatch(name[:200])
    return (match[1], match[2]) if match else None


def is_numbered_run(name: str) -> bool:
    """Whether the name is like "run 3" or "seed_42"."""
    numbered = re.fullmatch(r"([^\d/]+?)[ _#=.-]*\d+", name)
    return numbered is not None and role_of(numbered[1]) == "run"
