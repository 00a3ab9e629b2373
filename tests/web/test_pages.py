import ast
import io
import re
import shutil
import threading
import time
from html import unescape
from inspect import signature
from pathlib import Path

import pytest
from scipy import stats

pytest.importorskip("flask")

import bayesrank as br
from bayesrank._core.questions import Question
from bayesrank.web import fields, jobs, limits
from bayesrank.web.app import create_app
from bayesrank.web.submissions import Submission, Submissions
from bayesrank.web.uploads import Attempt, Upload
from bayesrank.web.wording import with_labels

TABLE = "problem,ash,birch\np1,1,2\np2,1,3\np3,2,4\n"
ANALYSE = {"action": "analyse", "higher_is_better": "False"}


@pytest.fixture
def client():
    return create_app(allowed_hosts=["lab.example"]).test_client()


@pytest.fixture
def endless_fit(monkeypatch):
    """A fit that goes on until it is cancelled. It releases the semaphore as it ends."""
    ended = threading.Semaphore(0)

    def fit(results, options, progress):
        try:
            for _ in range(3000):
                progress(0.25)
                time.sleep(0.01)
        finally:
            ended.release()

    monkeypatch.setattr(jobs, "fit_models", fit)
    return ended


@pytest.fixture
def echo(monkeypatch):
    """An analysis whose only file states its direction."""

    def analyse(job, results, *_):
        return jobs.FinishedReport(
            title="", article="", files={jobs.PAGE: results.direction.encode()}
        )

    monkeypatch.setattr(jobs.Job, "_analyse", analyse)


def paste(client, text=TABLE):
    return client.post("/", data={"text": text}).location


def shown(client, address):
    return unescape(client.get(address, follow_redirects=True).text)


def offered(page, name):
    """The values of a field's boxes, buttons or list."""
    listed = re.search(rf'<select id="{name}".*?</select>', page, re.DOTALL)
    pattern = r'<option value="([^"]*)"' if listed else rf'name="{name}" value="([^"]*)"'
    return [unescape(value) for value in re.findall(pattern, listed[0] if listed else page)]


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_direction_has_no_default(client):
    study = paste(client)
    assert "direction not chosen yet" in shown(client, study)
    assert " checked" not in shown(client, study)
    refused = client.post(study, data={"action": "analyse"})
    assert refused.status_code == 422
    assert "Say whether higher or lower" in refused.text


def test_a_question_about_a_column_offers_the_columns(client):
    rows = [f"{a},p{p},{p + len(a) / 10},{p / 7}" for a in ("ash", "birch") for p in (1, 2)]
    study = paste(client, "\n".join(["algorithm,problem,accuracy,recall", *rows]))
    page = client.get(study).text
    assert offered(page, "answer") == ["score=accuracy", "score=recall"]
    assert " checked" not in page
    assert offered(page, "instance") == ["algorithm", "problem", "accuracy", "recall"]
    for form in [{"answer": "score=recall"}, {"score": "recall"}]:
        client.post(study, data={"action": "read", **form})
        assert "recall; direction not chosen yet" in shown(client, study)


def test_a_value_with_a_comma_can_be_picked(client):
    measures = ['"error, test"', '"time, ""s"""']
    rows = [
        f"{a},p{p},{m},{p + len(a)}" for a in ("ash", "birch") for p in (1, 2) for m in measures
    ]
    study = paste(client, "\n".join(["algorithm,problem,metric,value", *rows]))
    pages = [
        client.post(study, data={"answer": answer}, follow_redirects=True).text
        for answer in offered(client.get(study).text, "answer")
    ]
    read = {re.search(r"where 'metric' is '(.*)' were read", unescape(page))[1] for page in pages}
    assert read == {"error, test", 'time, "s"'}
    ticked = unescape(re.search(r'name="where" value="([^"]*)" checked', pages[0])[1])
    assert "4 of 8 rows" in client.post(study, data={"where": ticked}, follow_redirects=True).text


@pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")
@pytest.mark.parametrize("name", ["transposed.md", "variant_column.csv"])
def test_each_choice_reads_as_its_keywords_do(name):
    path = Path(__file__).parents[1] / "cases" / "reading" / name
    with pytest.raises(Question) as asked:
        br.read(path, higher_is_better=True)
    upload, texts = Upload(((name, path.read_bytes()),)), {"higher_is_better": "True"}
    answers = upload.attempt(texts).answers
    assert len(answers) > 1
    for choice, answer in zip(asked.value.points[0].choices, answers, strict=True):
        expected = br.read(path, higher_is_better=True, **choice.keywords)
        assert upload.attempt(texts | answer).results.to_frame().equals(expected.to_frame())


def test_battles_need_no_direction(client, echo):
    study = paste(client, "model_a,model_b,winner\nash,elm,model_a\nelm,fir,tie\nfir,ash,model_b")
    for name in ("higher_is_better", "model", "depth", "independent", "shares"):
        assert f'name="{name}"' not in client.get(study).text
    assert client.post(study, data={"action": "analyse"}).location.endswith("/report")


def test_the_options_offer_what_the_results_hold(client, monkeypatch):
    rows = [
        f"{m},{f},p{p},{10 * (1 + p % 2)},{'ab'[p // 2]},{p + f + len(m)}"
        for m in ("best", "random")
        for f in (1, 2)
        for p in range(4)
    ]
    study = paste(client, "\n".join(["mutation,F,problem,size,kind,error", *rows]))
    assert not offered(client.get(paste(client)).text, "by")
    reading = {"algorithm": ["mutation", "F", ""], "descriptors": ["size", "kind"]}
    page = client.post(study, data=reading, follow_redirects=True).text
    assert offered(page, "by") == offered(page, "families") == ["size", "kind"]
    assert offered(page, "covariates") == ["size", "log(size)"]
    assert offered(page, "instance_weights") == ["", "size"]
    assert offered(page, "factors") == ["mutation", "F"]
    assert offered(page, "interactions") == ["mutation:F"]
    assert len(offered(page, "control")) == 5
    assert {"size=10", "kind=b"} <= set(offered(page, "where"))
    asked = []
    monkeypatch.setattr(jobs.Job, "_analyse", lambda _, *given: asked.append(given))
    options = {"by": ["size", "kind"], "covariates": "log(size)", "where": ["kind=a", "size=10"]}
    client.post(study, data=ANALYSE | reading | options)
    until(lambda: asked)
    results, model, _ = asked[0]
    assert model == {"by": ["size", "kind"], "covariates": ["log(size)"], "rng": 1}
    assert len(results.instances) == 1


def test_each_report_keeps_its_own_files_and_options(client, echo):
    study, reports = paste(client), {}
    for word, direction in [("lower", "False"), ("higher", "True")]:
        address = client.post(study, data=ANALYSE | {"higher_is_better": direction}).location
        until(lambda: not client.get(f"{study}progress").json["running"])
        reports[word, direction] = client.get(address).text
    for (word, direction), page in reports.items():
        file = re.search(r'href="([^"]*report.html)"', page)[1]
        assert client.get(file).text == f"{word} is better"
        options = re.search(r'href="([^"]*)">Change the options', page)[1]
        assert f'value="{direction}" checked' in client.get(options).text
    assert client.get(f"{study}files/report.html").text == "higher is better"
    for _ in range(limits.MAX_REPORTS - 1):
        client.post(study, data=ANALYSE)
    assert "no longer held" in client.get(f"{study}reports/1/files/report.html").text
    assert client.get(f"{study}reports/2/files/report.html").text == "higher is better"


def test_a_tab_cancels_only_its_own_analysis(client, endless_fit):
    study = paste(client)
    first, second = (client.post(study, data=ANALYSE).location for _ in range(2))
    assert "was cancelled" in shown(client, first)
    client.post(first.removesuffix("report") + "cancel")
    assert "Analysing" in shown(client, second)
    client.post(second.removesuffix("report") + "cancel")
    assert "was cancelled" in shown(client, second)
    assert "was cancelled" not in client.post(study, follow_redirects=True).text


def messages_in(path):
    """The texts of a module that are no docstrings, with X for what is filled in."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    skipped = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            skipped |= set(node.values)
            yield "".join(p.value if isinstance(p, ast.Constant) else "X" for p in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in skipped:
            yield node.value


@pytest.mark.parametrize(
    "module",
    [
        "readers/roles/*.py",
        "readers/formats/*.py",
        "readers/parsing/limits.py",
        "data/units/[cf]*.py",
        "models/caveats.py",
        "reporting/sections/*.py",
    ],
)
def test_no_message_speaks_python(module):
    texts = [text for path in Path(br.__file__).parent.glob(module) for text in messages_in(path)]
    assert texts
    for text in texts:
        if "`" in text and "`X" not in text:
            assert not re.search(r"`|DataFrame|\b[Pp]ass “", with_labels(f"It is so. {text}"))


@pytest.mark.parametrize(
    ("message", "plain"),
    [
        ("Too big. Keep fewer rows, or pass a DataFrame.", "Too big. Keep fewer rows."),
        ("Folds overlap; `br.magnitude.correlated_t_test` allows for that.", "Folds overlap."),
        (
            "'a`b' and 'c`d' tie. Pass `depth=1`.",
            "'a`b' and 'c`d' tie. Choose “Places that count: 1”.",
        ),
    ],
)
def test_a_message_keeps_all_but_the_code(message, plain):
    assert with_labels(message) == plain


def test_an_error_shows_the_fields_that_it_names(client):
    page = client.get(paste(client, TABLE + "p4,oops,5\n")).text
    before, _, _ = page.partition("Other ways to correct")
    assert {"failed", "not_run", "ignore"} <= set(re.findall(r' name="(\w+)"', before))
    assert 'name="sheet"' not in before
    assert "Choose another file" in page


def test_a_zip_of_logs_brings_its_direction_and_traces(client, real_data, tmp_path):
    archive = shutil.make_archive(str(tmp_path / "logs"), "zip", real_data, "ioh_json")
    with open(archive, "rb") as file:
        page = shown(client, client.post("/", data={"files": (file, "logs.zip")}).location)
    assert 'value="" checked' in page
    assert "HillClimber" in page
    assert "Curves along effort" in page


@pytest.mark.parametrize("content", [b"", b"\x00\x01\x02", b"PK\x03\x04broken", b"just words"])
def test_a_bad_file_gets_a_message(client, content):
    response = client.post(
        "/", data={"files": (io.BytesIO(content), "bad.csv")}, follow_redirects=True
    )
    assert response.status_code == 200
    assert "Could not read bad.csv" in response.text
    assert "Choose another file" in response.text
    assert set(re.findall(r'<(?:input|select|textarea)[^>]* name="(\w+)"', response.text)) == {
        "files",
        "text",
    }


def test_names_never_become_markup(client):
    name = '"><i>x</i>'
    table = b"problem;<i>a</i>;b\np1;1;2\np2;1;3\n"
    study = client.post("/", data={"files": (io.BytesIO(table), "<i>.csv")}).location
    assert "<i>a</i>" in shown(client, study)
    assert "<i>" not in client.get(study).text
    assert "<i>" not in client.post(study, data={"score": name}, follow_redirects=True).text
    assert "<i>" not in client.get("/rates", query_string={"alternative": name}).text


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ({"depth": "two"}, "“Places that count” is 'two'. Give a whole number."),
        ({"draws": "999999"}, "at most 20,000"),
        ({"missing": "other"}, "Choose from its list"),
    ],
)
def test_a_bad_option_is_refused_and_kept_for_correction(client, option, complaint):
    response = client.post(paste(client), data=ANALYSE | option)
    assert response.status_code == 422
    assert complaint in unescape(response.text)
    assert 'value="False" checked' in response.text


def test_an_error_of_the_fit_leads_back_to_the_form(client):
    study = paste(client)
    client.post(study, data=ANALYSE | {"by": "size"})
    until(lambda: not client.get(f"{study}progress").json["running"])
    assert "There is no descriptor 'size'" in shown(client, f"{study}report")


def test_a_fault_of_our_own_is_shown_and_logged(client, monkeypatch, caplog):
    monkeypatch.setattr(jobs, "fit_models", lambda *_, **__: 1 / 0)
    client.post(study := paste(client), data=ANALYSE)
    until(lambda: not client.get(f"{study}progress").json["running"])
    assert jobs.UNEXPECTED in shown(client, study)
    assert "ZeroDivisionError" in caplog.text


def test_long_fits_block_nothing_and_can_be_cancelled(client, endless_fit):
    *running, waiting = studies = [paste(client) for _ in range(limits.MAX_ANALYSES_AT_ONCE + 1)]
    for study in running:
        client.post(study, data=ANALYSE)
        until(lambda study=study: client.get(f"{study}progress").json["share"] == 0.25)
    client.post(waiting, data=ANALYSE)
    assert "Waiting for other analyses" in shown(client, f"{waiting}report")
    assert "20 to 60 seconds" in shown(client, f"{running[0]}report")
    assert "was cancelled" in client.post(f"{running[0]}cancel", follow_redirects=True).text
    until(lambda: client.get(f"{waiting}progress").json["stage"] == "Sampling")
    for study in studies:
        client.post(f"{study}forget")
        assert endless_fit.acquire(timeout=20)
        assert client.get(study).status_code == 404


def test_a_study_goes_by_itself_once_unused():
    studies = Submissions(seconds_kept=0.05)
    studies.add(Submission(upload=Upload(()), attempt=Attempt()))
    until(lambda: not studies._held)


def test_the_longest_unused_study_makes_room():
    studies = Submissions()
    keys = [studies.add(Submission(upload=Upload(()), attempt=Attempt())) for _ in range(20)]
    studies._held[keys[5]].last_used -= 10
    studies.add(Submission(upload=Upload(()), attempt=Attempt()))
    assert [key for key in keys if studies.get(key) is None] == [keys[5]]


def test_an_upload_past_the_stated_limit_is_refused(client):
    assert "At most 50 MB" in client.get("/").text
    response = client.post("/", data={"files": (io.BytesIO(bytes(50 * 2**20 + 1)), "big.csv")})
    assert response.status_code == 413
    assert "The limit is 50 MB" in response.text


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8050", 200),
        ("127.0.0.1:8050", 200),
        ("[::1]:8050", 200),
        ("LAB.example", 200),
        ("other.example", 400),
        ("localhost.other.example:8050", 400),
    ],
)
def test_only_our_own_names_are_answered(client, host, status):
    assert client.get("/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 303),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_other_sites_cannot_post(client, headers, status):
    assert client.post("/", data={"text": TABLE}, headers=headers).status_code == status


def test_every_field_is_an_option_of_its_function():
    takers = dict.fromkeys(["model", "tuning", "sampling"], br.fit)
    takers |= dict.fromkeys(["control", "report", "curves"], br.report)
    for field in fields.FIELDS:
        assert field.name in signature(takers.get(field.option.section, br.read)).parameters


def rates(client, *counts, **options):
    names = ["first_successes", "first_runs", "second_successes", "second_runs"]
    return client.get("/rates", query_string=dict(zip(names, counts, strict=True)) | options)


def test_the_calculator_agrees_with_scipy(client):
    expected = stats.boschloo_exact([[9, 4], [1, 6]], alternative="greater").pvalue
    page = unescape(rates(client, 9, 10, 4, 10).text)
    assert "The counts show that the first rate is higher" in page
    assert f"Boschloo's test is {expected:.3f}" in page


@pytest.mark.parametrize(
    ("counts", "claim", "headline"),
    [
        ((2, 20, 18, 20), "greater", "The second rate is clearly higher"),
        ((18, 20, 2, 20), "less", "The first rate is clearly higher"),
        ((2, 20, 18, 20), "less", "The counts show that the second rate is higher"),
        ((2, 20, 18, 20), "two-sided", "The counts show that the second rate is higher"),
        ((9, 20, 10, 20), "two-sided", "The counts do not show that the rates differ"),
        ((2000, 9000, 3000, 9000), "greater", "The second rate is clearly higher"),
    ],
)
def test_the_calculator_says_which_rate_is_higher(client, counts, claim, headline):
    assert f"<h2>{headline}" in rates(client, *counts, alternative=claim).text


def test_a_direction_that_the_counts_suggest_takes_the_two_sided_test(client):
    table = [[4, 8], [6, 2]]
    both = stats.boschloo_exact(table).pvalue
    assert stats.boschloo_exact(table, alternative="less").pvalue < 0.05 < both
    page = rates(client, 4, 10, 8, 10).text
    assert "<h2>The counts do not show" in page
    assert f"but the two-sided p-value, {both:.3f}, is not significant" in page


@pytest.mark.parametrize("counts", [(11, 10, 4, 10), (0, 0, 4, 10), (1, 2, "x", 3), (1, 2, -1, 3)])
def test_the_calculator_refuses_what_is_no_rate(client, counts):
    assert rates(client, *counts).status_code == 422
