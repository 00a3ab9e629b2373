"""The Flask application."""

from collections.abc import Collection

import flask
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from bayesrank._version import __version__
from bayesrank.reporting import html
from bayesrank.web import analysis_pages, limits, rate_page
from bayesrank.web.guards import InMemoryRequest, refuse_strangers, with_safe_headers
from bayesrank.web.jobs import UNEXPECTED
from bayesrank.web.submissions import Submissions
from bayesrank.web.wording import settings, with_labels

TOO_LARGE = (
    f"The limit is {limits.MAX_UPLOAD_BYTES // 2**20} MB, in at most {limits.MAX_FILES} files. "
    "Compress the results as one zip, or leave out the columns that you do not need."
)


def create_app(*, allowed_hosts: Collection[str] = ()) -> flask.Flask:
    """The page. It answers to localhost, to bare addresses and to `allowed_hosts`."""
    app = flask.Flask(__package__)
    app.request_class = InMemoryRequest
    app.config.update(
        MAX_CONTENT_LENGTH=limits.MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.MAX_REQUEST_BYTES,
    )
    app.extensions["submissions"] = Submissions()
    app.jinja_env.globals.update(
        limits=limits,
        settings=settings,
        too_large=TOO_LARGE,
        version=__version__,
        message=lambda text: html.message(text, with_labels),
    )
    app.before_request(lambda: refuse_strangers(allowed_hosts))
    app.after_request(with_safe_headers)
    app.register_error_handler(HTTPException, _problem)
    app.register_blueprint(analysis_pages.pages)
    app.register_blueprint(rate_page.pages)
    app.add_url_rule("/report.css", "stylesheet", _stylesheet)
    return app


def _stylesheet() -> flask.Response:
    return flask.Response(html.stylesheet(), mimetype="text/css")


def _problem(problem: HTTPException) -> ResponseReturnValue:
    status = problem.code or 500
    title, text = {413: ("That is too large", TOO_LARGE), 500: ("Something broke", UNEXPECTED)}.get(
        status, (problem.name.capitalize(), problem.description or "")
    )
    return flask.render_template("problem.html", title=title, text=text), status
