"""Damaged files give `InputError` or results, and nothing else."""

import io
import random

import pytest

from bayesrank._core.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.DataWarning")

N_TRIALS = 40
PIECES = [
    *(bytes([byte]) for byte in b"\0\xff\n ,:|{}[]'\"%#=-.09e?@"),
    b"nan",
    b"1e999",
    b"9" * 30,
]
RUNS = [(1, 10, [(1, 5.0), (4, 2.0)]), (2, 10, [(1, 3.0), (9, 1e-9)])]
FOLDERS = {
    "legacy": {
        "a.info": "funcId = 1, DIM = 2, maximization = 'F', algId = 'A'\n%\nd/a.dat, 1:9|1, 2:9|2",
        "d/a.dat": '"function evaluation" "best-so-far f(x)"\n1 3\n5 1\n' * 2,
    },
    "aslib": {
        "algorithm_runs.arff": "".join(
            f"@ATTRIBUTE {name} X\n"
            for name in ("instance_id", "repetition", "algorithm", "time", "runstatus")
        )
        + "@DATA\n'p 1',1,a,3.5,ok\n'p 1',1,b,9,timeout\nq,1,a,?,ok\nq,1,b,2,ok\n",
        "description.txt": "performance_measures:\n - time\nmaximize:\n - false\n",
        "feature_values.arff": "@ATTRIBUTE i X\n@ATTRIBUTE r X\n@ATTRIBUTE n X\n@DATA\nq,1,5\n",
    },
    "preflib": {"a.toi": "# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n3: 1,2\n2: {1,2}\n"},
    "old preflib": {"a.soi": "2\n1,a\n2,b\n5,5,2\n3,1,2\n2,2\n"},
}
EXPORTS = [
    "params,param_C,split0_test_score,split1_test_score\n{'C': 1},1,.5,.6\n{'C': 2},2,.7,\n",
    "number,value,params_x,state\n0,0.5,1,COMPLETE\n1,,2,FAIL\n2,0.7,3,COMPLETE\n",
    "id,task,framework,fold,result,auc\n1,t,a,0,.5,.5\n1,t,b,0,,\n1,t,b,0,.7,.7\n2,u,a,0,.6,.6\n",
    "instance_id,repetition,algorithm,time,runstatus\np,1,a,3,ok\np,1,b,9,timeout\n",
]


def mangled(text, rng):
    data = text.encode()
    for _ in range(rng.randint(1, 2)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 0, 1, 1, 1, 3, 20, len(data)])
        data = data[:start] + rng.choice([b"", rng.choice(PIECES)]) + data[end:]
    return data


def is_refused(reader, source, **options):
    try:
        reader(source, **options)
    except InputError:
        return True
    return False


@pytest.mark.parametrize("kind", ["json", "coco", *FOLDERS])
def test_mangled_folders(kind, read_texts, ioh_folder, coco_folder):
    files = {"json": ioh_folder("a", "A", RUNS), "coco": coco_folder("A", RUNS), **FOLDERS}[kind]
    assert read_texts(files) is not None
    rng = random.Random(1)
    paths = rng.choices(list(files), k=N_TRIALS)
    refused = [is_refused(read_texts, files | {path: mangled(files[path], rng)}) for path in paths]
    assert any(refused)


@pytest.mark.parametrize("text", EXPORTS, ids=["scikit-learn", "optuna", "automl", "aslib"])
def test_mangled_exports(text, read):
    assert "table" not in read(io.StringIO(text), higher_is_better=True).reading.layout
    rng = random.Random(1)
    sources = [io.BytesIO(mangled(text, rng)) for _ in range(N_TRIALS)]
    refused = [is_refused(read, source, higher_is_better=True) for source in sources]
    assert any(refused)
