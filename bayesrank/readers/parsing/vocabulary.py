"""What the names of columns and rows usually mean."""

import re
import unicodedata
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_QUALIFIERS = _words("id ids name names no nr num number idx index label file of the key")
_ROLES = {
    "algorithm": _words(
        """algorithm alg algo method classifier regressor solver optimizer optimiser model learner
        estimator heuristic metaheuristic framework approach technique system agent driver player
        competitor contestant team candidate configuration config variant strategy planner tool
        algoritmo algorithme algorithmus metodo methode verfahren"""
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
        nfev
        budget effort step timestep generation gen epoch checkpoint"""
    ),
    "time": _words(
        "time times second sec cputime cpusecond walltime wallclock elapsed elapsedtime runtime t"
    ),
    "optimum": _words("optimum opt optimal fopt bks bestknown bestknownsolution optimalvalue"),
}
_BOUND = re.compile(r"(best )?(lb|ub|(lower|upper) ?bound)|best known \w+|bkv")
_INSTANCE_NAME = re.compile(
    r"(f|p|func?|function|problem|instance|inst|dataset|task|case|zdt|dtlz|wfg|uf|cec) ?\d+|"
    r"(fashion ?)?mnist|cifar ?\d*|svhn|imagenet.*|coco|iris|wine|glass|ionosphere|sonar|cora|"
    r"citeseer|pubmed|mnli|qqp|qnli|sst ?2|mrpc|rte|cola|mmlu|gsm8k|hellaswag|humaneval|"
    r"sphere|rastrigin|rosenbrock|ackley|griewank|schwefel|halfcheetah|hopper|walker2d|pong"
)
_ALGORITHM_NAME = re.compile(
    r"(ga|sa|de|ts|pso|aco|abc|gwo|ils|vns|grasp|cma ?es|nsga ?i*|moea ?d|svm|rf|k ?nn|mlp|cnn|rnn|"
    r"lstm|gru|gcn|gat|xgboost|lightgbm|catboost|adaboost|random forest|resnet|vgg|densenet|vit|"
    r"bert|roberta|gpt|llama|dqn|ppo|sac|a2c|td3|cplex|gurobi|greedy|baseline|ours|proposed) ?\d*"
)
_WITH_RUN = re.compile(r"(.+?)[ _./-]+((?:run|seed|rep|repetition|fold|trial)[ _#=.-]*\d+)", re.I)
_SIZE_WORDS = _words(
    """size dimension dimensionality dim sample feature attribute class node vertex vertices edge
    city cities job machine variable var constraint clause item length radius density example row
    column objectives year noise capacity arc customer vehicle params parameters flop gflop"""
)
_SIZE_QUALIFIERS = _words("n m d k nb num number no of per problem instance train test graph total")
_SIZE_HINTS = _SIZE_WORDS | _words("n num number count id index seed perc percent ratio rate param")
_MEASURE_WORDS = _words(
    """score value result accuracy acc error err loss cost time runtime duration second fitness
    objective obj auc auroc precision recall rmse mse mae mape smape mase reward return regret gap
    makespan position rank place performance quality hv hypervolume igd bleu logloss memory
    latency kappa mcc fscore rpd par10 psnr ssim lpips ndcg mrr r2 rouge perplexity wer iou miou
    sensitivity specificity throughput fps"""
)
_SPREAD_WORDS = _words("std sd stdev stddev stderr se sem dev deviation variance iqr ci mad")
_CENTRE_WORDS = _words("mean avg average median")
_EXTREME_WORDS = _words("best worst min max minimum maximum")
_SUMMARY_WORDS = _CENTRE_WORDS | _words(
    """total overall summary rank ranking win winner tie loss losses geomean subtotal promedio
    moyenne mittelwert durchschnitt gesamt summe wtl wdl"""
)
_WEAK_SUMMARY_WORDS = _SPREAD_WORDS | _EXTREME_WORDS | _words("sum count all media pvalue")
_SUMMARY_QUALIFIERS = _MEASURE_WORDS | _words(
    "of no num number grand geometric arithmetic harmonic friedman final standard over dataset"
)
_SUMMARY_HINT = re.compile("|".join(["/", "value", *sorted(_SUMMARY_WORDS | _WEAK_SUMMARY_WORDS)]))
_DATA_SPLITS = _words("train training test testing val valid validation dev")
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
    return word in known or (len(word) > 2 and singular in known)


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


def is_size(name: str) -> bool:
    """Whether the whole name says that it describes an instance, as "# Dimensions" does."""
    counts = name.startswith("#") and len(name) > 1 and not name[1:].strip().isdigit()
    counts = counts or bool(re.match(r"(number|num|no\.?)[ _]of[ _]|num_", name, re.I))
    counts = counts or bool(re.fullmatch(r"\|\w\|", name))
    return counts or _consists_of(name, _SIZE_WORDS, _SIZE_QUALIFIERS)


def hints_at_size(name: str) -> bool:
    """Whether the name may describe an instance, though an algorithm could bear it too."""
    return _mentions(name, _SIZE_HINTS) or name.lower() in {"m", "d", "k", "p", "train"}


def is_bound(name: str) -> bool:
    """Whether the name is that of a bound on the optimum, such as "LB"."""
    return bool(_BOUND.fullmatch(" ".join(words_of(name))))


def are_instances(names: list[str]) -> bool:
    """Whether most of the names are those of benchmarks, as "F1", "F2" and "MNIST" are."""
    return _half_match(names, _INSTANCE_NAME)


def are_algorithms(names: list[str]) -> bool:
    """Whether most of the names are those of well-known algorithms."""
    return _half_match(names, _ALGORITHM_NAME)


def _half_match(names: list[str], pattern: re.Pattern[str]) -> bool:
    known = sum(bool(pattern.fullmatch(" ".join(words_of(name)))) for name in names[:100])
    return known > 1 and 2 * known >= len(names[:100])


def is_measure(name: str) -> bool:
    """Whether the name is that of something measured, as "test_accuracy" is."""
    return _mentions(name, _MEASURE_WORDS)


def is_bare_measure(name: str) -> bool:
    """Whether the whole name is a measure or a comparison, such as "CPU time" or "Speed-up"."""
    comparisons = _words("diff difference improvement speedup speed gain significance")
    return _consists_of(name, _MEASURE_WORDS | comparisons, _words("up cpu relative rel run"))


def is_the_score(name: str) -> bool:
    """Whether the name says that this is the score, whatever else was measured."""
    return words_of(name) in {("score",), ("value",), ("result",), ("metric", "value")}


def is_spread(name: str) -> bool:
    """Whether the name is that of a standard deviation or the like."""
    return name.strip() == "±" or _mentions(name, _SPREAD_WORDS)


def is_centre(name: str) -> bool:
    """Whether the name is that of a mean or a median."""
    return _consists_of(name, _CENTRE_WORDS, _MEASURE_WORDS)


def is_statistic(name: str) -> bool:
    """Whether the whole name is a measure or a statistic of one: "Time", "Mean" or "Best"."""
    known = _MEASURE_WORDS | _SPREAD_WORDS | _CENTRE_WORDS | _EXTREME_WORDS
    return _consists_of(name, known, _words("standard test train cpu"))


def is_summary(name: str, *, at_edge: bool) -> bool:
    """Whether a row or column sums up the others. "Sum" or "Best" does only at the table's edge.

    >>> is_summary("Avg. rank", at_edge=False), is_summary("Mean Shift", at_edge=True)
    (True, False)
    """
    if not _SUMMARY_HINT.search(name.lower()):
        return False
    if re.fullmatch(
        r"w ?/ ?[tdl] ?/ ?[tdl]|[-+=≈~−] ?/ ?[-+=≈~−] ?/ ?[-+=≈~−]|p.value", name, re.I
    ):
        return True
    if at_edge:
        return _consists_of(name, _SUMMARY_WORDS | _WEAK_SUMMARY_WORDS, _SUMMARY_QUALIFIERS)
    return _consists_of(name, _SUMMARY_WORDS, _SUMMARY_QUALIFIERS | _WEAK_SUMMARY_WORDS)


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
