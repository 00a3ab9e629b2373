"""The works that a methods paragraph cites."""

from dataclasses import dataclass

from bayesrank._version import __version__


@dataclass(frozen=True)
class Reference:
    """`short` is the author-year form, for text that has no bibliography."""

    key: str
    short: str
    bibtex: str


WORKS: list[Reference] = []


def _entry(kind: str, key: str, short: str, **fields: str) -> Reference:
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
    WORKS.append(Reference(key, short, f"@{kind}{{{key},\n{lines}}}\n"))
    return WORKS[-1]


BAYESRANK = _entry(
    "misc",
    "bayesrank",
    "",
    author="{The bayesrank developers}",
    title="{bayesrank}: {B}ayesian ranking for benchmark studies",
    note=f"Python package, version {__version__}",
)
CALVO = _entry(
    "inproceedings",
    "calvo2018bayesian",
    "Calvo et al., 2018",
    author="Calvo, Borja and Ceberio, Josu and Lozano, Jose A.",
    title="Bayesian inference for algorithm ranking analysis",
    booktitle="Proceedings of the Genetic and Evolutionary Computation Conference Companion",
    pages="324--325",
    publisher="ACM",
    year="2018",
)
PLACKETT = _entry(
    "article",
    "plackett1975analysis",
    "Plackett, 1975",
    author="Plackett, R. L.",
    title="The analysis of permutations",
    journal="Journal of the Royal Statistical Society, Series C (Applied Statistics)",
    volume="24",
    number="2",
    pages="193--202",
    doi="10.2307/2346567",
    year="1975",
)
LUCE = _entry(
    "book",
    "luce1959individual",
    "Luce, 1959",
    author="Luce, R. Duncan",
    title="Individual Choice Behavior: A Theoretical Analysis",
    publisher="Wiley",
    year="1959",
)
NUTS = _entry(
    "article",
    "hoffman2014nuts",
    "Hoffman and Gelman, 2014",
    author="Hoffman, Matthew D. and Gelman, Andrew",
    title="The {No-U-Turn} sampler: adaptively setting path lengths in {Hamiltonian Monte Carlo}",
    journal="Journal of Machine Learning Research",
    volume="15",
    pages="1593--1623",
    year="2014",
)
PYMC = _entry(
    "article",
    "abrilpla2023pymc",
    "Abril-Pla et al., 2023",
    author="Abril-Pla, Oriol and Andreani, Virgile and Carroll, Colin and Dong, Larry and "
    "Fonnesbeck, Christopher J. and Kochurov, Maxim and Kumar, Ravin and Lao, Junpeng and "
    "Luhmann, Christian C. and Martin, Osvaldo A. and Osthege, Michael and Vieira, Ricardo and "
    "Wiecki, Thomas and Zinkov, Robert",
    title="{PyMC}: a modern, and comprehensive probabilistic programming framework in {Python}",
    journal="PeerJ Computer Science",
    volume="9",
    pages="e1516",
    doi="10.7717/peerj-cs.1516",
    year="2023",
)
DEMSAR = _entry(
    "article",
    "demsar2006statistical",
    "Demšar, 2006",
    author=r"Dem{\v{s}}ar, Janez",
    title="Statistical comparisons of classifiers over multiple data sets",
    journal="Journal of Machine Learning Research",
    volume="7",
    pages="1--30",
    year="2006",
)
HOLM = _entry(
    "article",
    "holm1979simple",
    "Holm, 1979",
    author="Holm, Sture",
    title="A simple sequentially rejective multiple test procedure",
    journal="Scandinavian Journal of Statistics",
    volume="6",
    number="2",
    pages="65--70",
    year="1979",
)
SKILLINGS_MACK = _entry(
    "article",
    "skillings1981use",
    "Skillings and Mack, 1981",
    author="Skillings, John H. and Mack, Gregory A.",
    title="On the use of a {Friedman}-type statistic in balanced and unbalanced block designs",
    journal="Technometrics",
    volume="23",
    number="2",
    pages="171--177",
    year="1981",
)
RUBIN = _entry(
    "article",
    "rubin1981bayesian",
    "Rubin, 1981",
    author="Rubin, Donald B.",
    title="The {B}ayesian bootstrap",
    journal="The Annals of Statistics",
    volume="9",
    number="1",
    pages="130--134",
    year="1981",
)
MOGSTAD = _entry(
    "article",
    "mogstad2024inference",
    "Mogstad et al., 2024",
    author="Mogstad, Magne and Romano, Joseph P. and Shaikh, Azeem M. and Wilhelm, Daniel",
    title="Inference for ranks with applications to mobility across neighbourhoods and academic "
    "achievement across countries",
    journal="The Review of Economic Studies",
    volume="91",
    number="1",
    pages="476--518",
    year="2024",
)
CORANI = _entry(
    "article",
    "corani2015bayesian",
    "Corani and Benavoli, 2015",
    author="Corani, Giorgio and Benavoli, Alessio",
    title="A {B}ayesian approach for comparing cross-validated algorithms on multiple data sets",
    journal="Machine Learning",
    volume="100",
    pages="285--304",
    year="2015",
)
