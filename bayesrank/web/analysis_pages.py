"""From an upload, through its reading and its analysis, to the report."""

import mimetypes
from typing import Any
from urllib.parse import parse_qsl

import flask
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from bayesrank import datasets
from bayesrank._core.errors import InputError
from bayesrank.data.overview import overview_rows
from bayesrank.reporting.composing import Choices
from bayesrank.web import fields
from bayesrank.web.form import Form
from bayesrank.web.jobs import Job
from bayesrank.web.limits import MAX_FILES, MAX_REPORTS, MAX_UPLOAD_BYTES, MINUTES_KEPT
from bayesrank.web.submissions import Submission, Submissions
from bayesrank.web.uploads import Attempt, Upload

pages = flask.Blueprint("analysis", __name__)

_MOST_NAMES = 40
_SEE_OTHER, _UNUSABLE = 303, 422
_NO_DIRECTION = "Say whether higher or lower scores are better."


@pages.get("/")
def start() -> str:
    """The form for results."""
    return flask.render_template("start.html")


@pages.post("/")
def upload() -> ResponseReturnValue:
    """Take files, pasted text or the example, and go on to their reading."""
    try:
        given = _upload_of(flask.request)
        key = _submissions().add(Submission(upload=given, attempt=given.attempt({})))
    except InputError as error:
        pasted = flask.request.form.get("text", "")
        return flask.render_template("start.html", error=str(error), pasted=pasted), _UNUSABLE
    return _go_to("reading", key)


@pages.get("/studies/<key>/")
def reading(key: str) -> str:
    """How the upload was read, and the options: as they were last sent, or as in one report."""
    submission = _submission(key)
    attempt, number = submission.attempt, flask.request.args.get("report", type=int)
    analysis = submission.analyses.get(number or submission.latest)
    if analysis is None or not (number or analysis.texts is attempt.texts):
        return _reading_page(key, attempt)
    if analysis.texts != attempt.texts:
        attempt = submission.upload.attempt(analysis.texts)
    cancelled = analysis.job.state == "cancelled"
    return _reading_page(key, attempt, analysis.job.error, cancelled=cancelled)


@pages.post("/studies/<key>/")
def submit(key: str) -> ResponseReturnValue:
    """Read again under the form's options and, if asked, start the analysis."""
    submission, texts = _submission(key), _texts_of(flask.request.form)
    submission.attempt = attempt = submission.upload.attempt(texts)
    if flask.request.form.get("action") != "analyse" or (results := attempt.results) is None:
        return _go_to("reading", key)
    try:
        if attempt.needs_direction:
            raise InputError(_NO_DIRECTION)
        model, choices = fields.model_options(texts), Choices(**fields.report_options(texts))
        choices.check(results)
    except InputError as error:
        return _reading_page(key, attempt, str(error)), _UNUSABLE

    def job_of(number: int) -> Job:
        links = flask.url_for(".download", key=key, number=number, name="")
        return Job(results, model, choices, links=links, slots=_submissions().slots)

    return _go_to("report", key, number=submission.start(texts, job_of))


# An address without a number stands for the latest analysis.
@pages.get("/studies/<key>/report")
@pages.get("/studies/<key>/reports/<int:number>/report")
def report(key: str, number: int | None = None) -> ResponseReturnValue:
    """The progress, and then the report."""
    submission = _submission(key)
    if (job := _job(key, number)) is None:
        return _go_to("reading", key)
    shown = {"key": key, "number": number or submission.latest}
    if job.state == "running":
        return flask.render_template("progress.html", submission=submission, job=job, **shown)
    if job.state == "done":
        return flask.render_template("report.html", product=job.product, **shown)
    return _go_to("reading", key, report=shown["number"])


@pages.get("/studies/<key>/progress")
@pages.get("/studies/<key>/reports/<int:number>/progress")
def progress(key: str, number: int | None = None) -> dict[str, object]:
    """For the page's script."""
    if (job := _job(key, number)) is None or job.state != "running":
        return {"running": False}
    return {"running": True, "stage": job.stage, "share": job.share, "seconds": job.seconds}


@pages.get("/studies/<key>/files/<path:name>")
@pages.get("/studies/<key>/reports/<int:number>/files/<path:name>")
def download(key: str, name: str, number: int | None = None) -> flask.Response:
    """A figure, a table, the page or the archive."""
    job = _job(key, number)
    if job is None or job.product is None or name not in job.product.files:
        flask.abort(404, "This report has no such file.")
    return flask.Response(
        job.product.files[name],
        mimetype=mimetypes.guess_type(name)[0] or "text/plain",
        headers={"Content-Disposition": f'attachment; filename="{name.rpartition("/")[2]}"'},
    )


@pages.post("/studies/<key>/cancel")
@pages.post("/studies/<key>/reports/<int:number>/cancel")
def cancel(key: str, number: int | None = None) -> ResponseReturnValue:
    """Stop the analysis, and go back to its options. If it has just ended, show its report."""
    if (job := _job(key, number)) is not None:
        job.cancel()
    if number is None:
        return _go_to("reading", key)
    return _go_to("report", key, number=number)


@pages.post("/studies/<key>/forget")
def forget(key: str) -> ResponseReturnValue:
    """Drop the upload and its report now."""
    _submissions().forget(key)
    return flask.redirect(flask.url_for(".start", forgotten=1), _SEE_OTHER)


def _upload_of(request: flask.Request) -> Upload:
    if "example" in request.form:
        path = datasets.tsp_path(traces=request.form["example"] == "traces")
        return Upload(((path.name, path.read_bytes()),))
    files = [
        (file.filename, file.read()) for file in request.files.getlist("files") if file.filename
    ]
    text = request.form.get("text", "")
    if bool(files) == bool(text.strip()):
        raise InputError(f"Choose a file or paste a table{', but not both' if files else ''}.")
    files = files or [("the pasted table", text.encode())]
    if len(files) > MAX_FILES or sum(len(content) for _, content in files) > MAX_UPLOAD_BYTES:
        flask.abort(413)
    return Upload(tuple(files))


def _texts_of(form: MultiDict[str, str]) -> dict[str, str]:
    """The fields' texts. The answer to a question is a form of its own, which overrides them."""
    answer = MultiDict(parse_qsl(form.get("answer", ""), keep_blank_values=True))
    kept = {name: text for name, text in fields.filled(form).items() if name not in answer}
    return kept | fields.filled(answer)


def _reading_page(key: str, attempt: Attempt, error: str = "", *, cancelled: bool = False) -> str:
    rows, error = [], error or attempt.error
    if attempt.results is not None:
        direction = "direction not chosen yet" if attempt.needs_direction else None
        rows = overview_rows(attempt.results, direction=direction, limit=_MOST_NAMES)
    return flask.render_template(
        "reading.html",
        key=key,
        submission=_submission(key),
        attempt=attempt,
        form=Form(attempt, error),
        rows=rows,
        error=error,
        cancelled=cancelled,
    )


def _job(key: str, number: int | None) -> Job | None:
    submission = _submission(key)
    analysis = submission.analyses.get(submission.latest if number is None else number)
    if analysis is None and number is not None:
        flask.abort(404, f"This report is no longer held: an upload keeps its last {MAX_REPORTS}.")
    return None if analysis is None else analysis.job


def _submissions() -> Submissions:
    submissions: Submissions = flask.current_app.extensions["submissions"]
    return submissions


def _submission(key: str) -> Submission:
    submission = _submissions().get(key)
    if submission is None:
        flask.abort(
            404,
            f"These results are no longer held: they go {MINUTES_KEPT} minutes after their last "
            "use, or when the server stops or needs the room. Upload them again.",
        )
    return submission


def _go_to(page: str, key: str, **more: Any) -> ResponseReturnValue:
    return flask.redirect(flask.url_for(f".{page}", key=key, **more), _SEE_OTHER)
