"""From an upload, through its reading and its analysis, to the report."""

import mimetypes

import flask
from flask.typing import ResponseReturnValue

from bayesrank import datasets
from bayesrank._core.errors import InputError
from bayesrank.data.overview import overview_rows
from bayesrank.reporting.composing import Choices
from bayesrank.web import fields
from bayesrank.web.jobs import Job
from bayesrank.web.limits import MAX_FILES, MAX_UPLOAD_BYTES, MINUTES_KEPT
from bayesrank.web.submissions import Submission, Submissions
from bayesrank.web.uploads import Upload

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
    """How the upload was read, and the options."""
    return _reading_page(key, _submission(key))


@pages.post("/studies/<key>/")
def submit(key: str) -> ResponseReturnValue:
    """Read again under the form's options and, if asked, start the analysis."""
    submission, texts = _submission(key), fields.filled(flask.request.form)
    submission.replace_job(None)
    submission.texts, submission.attempt = texts, (attempt := submission.upload.attempt(texts))
    if flask.request.form.get("action") != "analyse" or attempt.results is None:
        return _go_to("reading", key)
    try:
        if attempt.needs_direction:
            raise InputError(_NO_DIRECTION)
        model, choices = fields.model_options(texts), Choices(**fields.report_options(texts))
        choices.check(attempt.results)
    except InputError as error:
        return _reading_page(key, submission, str(error)), _UNUSABLE
    submission.replace_job(Job(attempt.results, model, choices, _submissions().slots))
    return _go_to("report", key)


@pages.get("/studies/<key>/report")
def report(key: str) -> ResponseReturnValue:
    """The progress, and then the report."""
    submission = _submission(key)
    job = submission.job
    if job is None or job.state == "failed":
        return _go_to("reading", key)
    if job.product is None:
        return flask.render_template("progress.html", key=key, submission=submission, job=job)
    return flask.render_template("report.html", key=key, product=job.product)


@pages.get("/studies/<key>/progress")
def progress(key: str) -> dict[str, object]:
    """For the page's script."""
    if (job := _submission(key).job) is None or job.state != "running":
        return {"running": False}
    return {"running": True, "stage": job.stage, "share": job.share, "seconds": job.seconds}


@pages.get("/studies/<key>/files/<path:name>")
def download(key: str, name: str) -> flask.Response:
    """A figure, a table, the page or the archive."""
    job = _submission(key).job
    if job is None or job.product is None or name not in job.product.files:
        flask.abort(404, "This report has no such file.")
    return flask.Response(
        job.product.files[name],
        mimetype=mimetypes.guess_type(name)[0] or "text/plain",
        headers={"Content-Disposition": f'attachment; filename="{name.rpartition("/")[2]}"'},
    )


@pages.post("/studies/<key>/cancel")
def cancel(key: str) -> ResponseReturnValue:
    """Stop the analysis, and go back to the options."""
    _submission(key).replace_job(None)
    return _go_to("reading", key)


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


def _reading_page(key: str, submission: Submission, error: str = "") -> str:
    attempt, job = submission.attempt, submission.job
    rows = []
    if attempt.results is not None:
        direction = "direction not chosen yet" if attempt.needs_direction else None
        rows = overview_rows(attempt.results, direction=direction, limit=_MOST_NAMES)
    error = error or attempt.error or (job.error if job else "")
    return flask.render_template(
        "reading.html", key=key, submission=submission, rows=rows, error=error, fields=fields.FIELDS
    )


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


def _go_to(page: str, key: str) -> ResponseReturnValue:
    return flask.redirect(flask.url_for(f".{page}", key=key), _SEE_OTHER)
