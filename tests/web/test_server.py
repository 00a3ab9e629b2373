"""The page on a real server, which these tests start on a free port of this machine."""

import http.client
import io
import shutil
import socket
import tempfile
import threading
import zipfile
from urllib.parse import urlsplit

import pytest

pytest.importorskip("waitress")

from waitress import wasyncore
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from bayesrank.web import jobs
from bayesrank.web.server import address_of, open_server


@pytest.fixture(scope="module")
def address():
    server = open_server("127.0.0.1", 0)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    yield address_of(server)
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
    thread.join(10)


def test_a_large_upload_never_touches_the_disk(address, monkeypatch):
    table = "problem,a,b\n" + "".join(f"{'p' * 1000}{n},1,2\n" for n in range(2000))
    boundary, body = encode_multipart({"files": FileStorage(io.BytesIO(table.encode()), "big.csv")})
    opened, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda *a, **k: opened.append(a) or make(*a, **k)
    )
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request(
        "POST", "/", body, {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    )
    assert connection.getresponse().status == 303
    connection.close()
    assert not opened


def test_from_pasted_text_to_downloads_by_keyboard(address):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    requests, complaints = [], []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(600_000)  # a cold cache compiles the model
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))

        def tab_to(selector):
            target = page.locator(selector).first.element_handle()
            for _ in range(80):
                page.keyboard.press("Tab")
                if target.evaluate("element => element === document.activeElement"):
                    return
            pytest.fail(f"The keyboard does not reach {selector}.")

        page.goto(address)
        tab_to("#text")
        page.keyboard.insert_text(
            "problem\t<i>ash</i>\tbirch\n" + "".join(f"p{n}\t{n}\t{n + 1}\n" for n in range(9))
        )
        tab_to("#upload button")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert page.evaluate(
            "[...document.querySelectorAll('input, select')].every(e => e.labels.length)"
        )
        tab_to("input[type=radio]")
        page.keyboard.press("ArrowDown")  # to "Lower is better"
        page.keyboard.press("Enter")
        assert page.inner_text("#headline") == "<i>ash</i> is the strongest algorithm"
        assert page.locator("i").count() == 0
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        widths = "css => [...document.querySelectorAll(css)].map(e => e.offsetWidth)"
        assert max(page.evaluate(widths, "caption, figcaption")) <= 360
        assert min(page.evaluate(widths, ".wide img")) > 600
        tab_to("a[href$='report.zip']")
        with page.expect_download() as download:
            page.keyboard.press("Enter")
        with zipfile.ZipFile(download.value.path()) as archive:
            held = {name.removeprefix("report/"): archive.read(name) for name in archive.namelist()}
        links = page.evaluate("[...document.querySelectorAll('.files a')].map(a => a.href)")
        assert any(link.endswith("weights.pdf") for link in links)
        for link in links:
            assert page.request.get(link).body() == held[link.partition("/files/")[2]]
    assert all(url.startswith((address, "data:")) for url in requests)
    assert not complaints


def test_upload_back_and_download_in_firefox(address, tmp_path, monkeypatch):
    driver = pytest.importorskip("marionette_driver")
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")

    # The test above covers the report itself.
    def analyse(job, results, *_):
        return jobs.FinishedReport(
            title="", article="", files={jobs.PAGE: results.direction.encode()}
        )

    monkeypatch.setattr(jobs.Job, "_analyse", analyse)
    (table := tmp_path / "study.csv").write_text("problem,ash,birch\np1,1,2\np2,1,3\np3,2,4\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = driver.marionette.Marionette(
        port=port,
        bin=firefox,
        headless=True,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
        prefs={"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)},
    )
    wait = driver.Wait(browser, timeout=60, ignored_exceptions=driver.errors.MarionetteException)

    def find(selector):
        return wait.until(lambda _: browser.find_element("css selector", selector))

    try:
        browser.start_session()
        browser.navigate(address)
        find("#files").send_keys(str(table))
        find("#upload button").click()
        find("[name=higher_is_better][value=False]").click()
        find("#analyse").click()
        first = find("a[href$='report.html']").get_property("href")
        browser.go_back()
        assert find("[name=higher_is_better][value=False]").is_selected()
        find("[name=higher_is_better][value=True]").click()
        find("#analyse").click()
        assert find("a[href$='report.html']").get_property("href") != first
        browser.go_back()
        find(".notice a").click()
        find("a[href$='report.html']").click()
        saved = tmp_path / "report.html"
        wait.until(lambda _: saved.exists() and saved.stat().st_size)
        assert saved.read_text() == "lower is better"
    finally:
        browser.cleanup()
