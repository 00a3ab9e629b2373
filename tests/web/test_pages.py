import io
import shutil
import threading
import time
from html import unescape
from inspect import signature

import pytest
from scipy import stats

pytest.importorskip("flask")

import bayesrank as br
from bayesrank.web import fields, jobs, limits
from bayesrank.web.app import create_app
from bayesrank.web.submissions import Submission, Submissions
from bayesrank.web.uploads import Attempt, Upload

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


def paste(client, text=TABLE):
    return client.post("/", data={"text": text}).location


def shown(client, address):
    return unescape(client.get(address, follow_redirects=True).text)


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


def test_an_unclear_table_names_the_field_that_settles_it(client):
    rows = [f"{a},p{p},{p + len(a) / 10},{p / 7}" for a in ("ash", "birch") for p in (1, 2)]
    study = paste(client, "\n".join(["algorithm,problem,accuracy,recall", *rows]))
    assert "“Score column" in shown(client, study)
    client.post(study, data={"action": "read", "score": "recall"})
    assert "recall; direction not chosen yet" in shown(client, study)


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
    assert "More is needed to read bad.csv" in response.text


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
    client.post(f"{running[0]}cancel")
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
    assert "do not show" in rates(client, 9, 10, 4, 10, alternative="less").text


@pytest.mark.parametrize("counts", [(11, 10, 4, 10), (0, 0, 4, 10), (1, 2, "x", 3), (1, 2, -1, 3)])
def test_the_calculator_refuses_what_is_no_rate(client, counts):
    assert rates(client, *counts).status_code == 422
