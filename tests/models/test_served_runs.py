"""Whole runs against a mock server."""

import random
import subprocess
import sys
from collections import Counter
from threading import Event

import pytest
from PIL import ImageColor

import vlfoil
from vlfoil.cli.main import main

from ..scoring.score_helpers import colour_rows, write_colours
from .mock_server import completion, serve, yes

KEY = "sk-test-4f9a8b7c6d5e4f3a2b1c"
ROWS = len(colour_rows())


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.chdir(write_colours(tmp_path))
    return ["score", "corpus", "--images", "images", "--out", "run", "--model", "openai:mock", "--base-url"]


def is_true(request, caption):
    return request.pixels.getpixel((0, 0)) == ImageColor.getrgb(caption.split()[0])


def knows_colours(request):
    return completion("A" if is_true(request, request.captions[0]) else "B")


def gives_chances(request):
    return yes(0.8 if is_true(request, request.captions[0].removeprefix("a ")) else 0.3)


def summary():
    return vlfoil.open_run("run").summary


def test_a_run_records_how_it_asked_and_what_it_cost_but_not_the_key(command, tmp_path, capsys):
    with serve(gives_chances) as server:
        assert main([*command, server.url]) == 0
    found, said, sent = summary(), "".join(capsys.readouterr()), len(server.requests)
    assert (found.overall.accuracy, found.rows, found.provenance.model["ask"]) == (1, ROWS, "yes-no")
    assert f"{sent - 1} requests" in said and f"{100 * sent:,}" in said
    files = b"".join(path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file())
    assert KEY.encode() not in files + said.encode()


@pytest.mark.parametrize(
    ("answer", "ask", "margin"),
    [
        (lambda _: completion("A"), "choice", 0),
        (lambda _: yes(1), "yes-no", 0),
        (lambda request: yes(random.Random(request.url + request.text).randrange(2)), "yes-no", 0.12),
    ],
)
def test_a_model_that_guesses_is_at_chance(command, answer, ask, margin):
    with serve(answer) as server:
        assert main([*command, server.url]) == 0
    assert summary().provenance.model["ask"] == ask
    assert summary().overall.accuracy == pytest.approx(0.5, abs=margin + 1e-9)


def test_unanswered_rows_are_counted_and_not_asked_again(command):
    def answer(request):
        replies = {"0": completion(None, refusal="no"), "1": completion("The", finish="length")}
        return replies.get(request.captions[0][-1]) or knows_colours(request)

    with serve(answer) as server:
        assert main([*command, server.url, "--ask", "choice"]) == 0
        server.requests.clear()
        assert main([*command, server.url]) == 0
    things = Counter(caption[-1] for caption in colour_rows()["positive"].to_pylist())
    assert summary().unanswered == {"refused": things["0"], "unreadable": things["1"]}
    assert (summary().rows, summary().overall.accuracy) == (ROWS - things["0"] - things["1"], 1)
    assert not server.requests


def test_a_killed_run_pays_only_for_what_was_in_flight(command):
    full, killed = Event(), Event()

    def answer(request):
        if len(server.requests) > 30 and not killed.is_set():
            if len(server.requests) == 31:
                full.set()
            killed.wait(60)
        return completion("A")

    with serve(answer) as server:
        program = "import sys; from vlfoil.cli.main import main; main(sys.argv[1:])"
        with subprocess.Popen(
            [sys.executable, "-c", program, *command, server.url, "--concurrency", "1"]
        ) as run:
            full.wait(60)
            run.kill()
        killed.set()
        assert main([*command, server.url]) == 0
    times = Counter((request.url, request.text) for request in server.requests if len(request.captions) == 2)
    in_flight = server.requests[30]
    assert [asked for asked in times if times[asked] > 1] == [(in_flight.url, in_flight.text)]
    assert (summary().rows, summary().usage["requests"]) == (ROWS, len(server.requests) - 1)
