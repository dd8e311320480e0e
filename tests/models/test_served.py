import json
import logging
import math
import traceback
from contextlib import ExitStack
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest
from PIL import Image

from vlfoil.models.interface import BadScores, ModelOptions, Pair, ServedScorer, Unanswered, Usage
from vlfoil.models.loading import check_model, load_model
from vlfoil.models.served.endpoint import Endpoint
from vlfoil.models.served.replies import Reply
from vlfoil.schemas.errors import OptionError, VlfoilError
from vlfoil.storage.pictures import load_picture

from .inputs import picture
from .mock_server import completion, error, serve, yes

KEY = "sk-test-4f9a8b7c6d5e4f3a2b1c"
PAIR = Pair("a cat", "a dog")
REFUSED, UNREADABLE = Unanswered


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds of each back-off, which is not waited for."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(Endpoint, "_sleep", lambda _, seconds: asked.append(seconds))
    return (asked := [])


@pytest.fixture
def connect():
    with ExitStack() as servers:

        def start(answer, **options):
            server = servers.enter_context(serve(answer))
            return load_model("openai:mock", ModelOptions(base_url=server.url, **options)), server

        yield start


def ask(scorer, *questions, folder=None, shown=None):
    with scorer.session(folder):
        return scorer.send(scorer.prepare(shown or picture(0)), questions)()


def knows_cats(request):
    return completion("AB"[request.captions.index("a cat")] if "a cat" in request.captions else "Yes")


def refuses_log_probabilities(status):
    return lambda request: error(status, "no logprobs") if "logprobs" in request.body else knows_cats(request)


def test_log_probabilities_give_the_log_odds_of_yes(connect):
    scorer, server = connect(lambda request: yes(0.9 if request.captions == ["a cat"] else 0.2))
    assert isinstance(scorer, ServedScorer) and scorer.provenance["ask"] == "yes-no"
    assert ask(scorer, *PAIR) == pytest.approx([math.log(9), math.log(1 / 4)])
    assert scorer.usage() == Usage(3, 300, 6)  # with the probe
    assert server.requests[-1].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("answer", [knows_cats, *map(refuses_log_probabilities, (400, 403, 500))])
def test_without_log_probabilities_the_captions_are_offered_in_both_orders(connect, answer):
    scorer, server = connect(answer)
    server.requests.clear()
    assert scorer.provenance["ask"] == "choice"
    assert ask(scorer, PAIR, Pair(*PAIR[::-1])) == [1, 0]
    assert sorted(request.captions for request in server.requests) == [["a cat", "a dog"], ["a dog", "a cat"]]
    assert scorer.count_requests(1) == 2
    with pytest.raises(VlfoilError, match="--ask choice"):
        ask(connect(answer, ask="yes-no")[0], "a cat")


@pytest.mark.parametrize("letter", "AB")
def test_always_giving_one_letter_earns_half(connect, letter):
    assert ask(connect(lambda _: completion(letter))[0], PAIR) == [0.5]


def test_a_refused_probe_does_not_decide_how_to_ask(connect):
    replies = [yes(0.5), completion("I'm sorry, I can't help with that.")]
    assert connect(lambda _: replies.pop())[0].provenance["ask"] == "yes-no"


def read(reply, ask):
    return Reply(reply if isinstance(reply, bytes) else json.dumps(reply).encode()).margin(ask)


@pytest.mark.parametrize(
    ("texts", "margin"),
    [
        (
            [
                "A",
                " a.",
                "(A)",
                "**A**",
                "A. a dog",
                "Answer: A",
                "The answer is A.",
                "A is right",
                "A\n\nB is off",
            ],
            1,
        ),
        (["B", "Option B", "B) A cat", "<think>A. Hm</think>B", "A dog sits there.\n\nAnswer: **B**"], -1),
        (
            ["", "A dog", "a cat", "Both", "A or B", "A, B", "A. a cat\nB. a dog", "Neither A nor B"],
            UNREADABLE,
        ),
        (["<think>A.", "C", "Yes", "A is wrong", "Based on it", "A/B", "A\nB"], UNREADABLE),
        (["I'm sorry, I can't say.", "I cannot identify people. A"], REFUSED),
    ],
)
def test_a_letter_is_read_only_where_it_is_the_answer(texts, margin):
    assert {text: read(completion(text), "choice") for text in texts} == dict.fromkeys(texts, margin)


def spelled(*tokens):
    """A reply whose Yes or No, wherever it comes, has the odds 3 to 1 for Yes."""
    reply = completion("".join(tokens))
    top = yes(0.75)["choices"][0]["logprobs"]["content"][0]["top_logprobs"]
    reply["choices"][0]["logprobs"] = {"content": [{"token": token, "top_logprobs": top} for token in tokens]}
    return reply


@pytest.mark.parametrize(
    ("reply", "how", "margin"),
    [
        (completion("A", finish="length"), "choice", UNREADABLE),
        (completion("A. a photo of", finish="length"), "choice", 1),
        (completion(None, finish="length"), "choice", UNREADABLE),
        (completion(None, refusal="No."), "choice", REFUSED),
        (completion("A", finish="content_filter"), "choice", REFUSED),
        (b'{"choices": [{"mess', "choice", UNREADABLE),
        ({"choices": []}, "yes-no", UNREADABLE),
        (completion("Yes", {"Yes": 0.4, " yes": 0.2, "No": 0.2}), "yes-no", math.log(3)),
        (completion("Yes", {"Yes": 0.9, "The": 0.01}), "yes-no", math.log(90)),
        (completion("No", {"No": 0.9}), "yes-no", -math.log(9)),
        (yes(1), "yes-no", math.log(1e30)),
        (completion("The", {"The": 0.9, "Yes": 0.05, "No": 0.01}), "yes-no", UNREADABLE),
        (spelled("**", "Yes", "**"), "yes-no", math.log(3)),
        (spelled("<think>", "no", "</think>", "\n", "Yes"), "yes-no", math.log(3)),
        (spelled("I", " have", " no", " idea"), "yes-no", UNREADABLE),
        (spelled("No", ", I cannot help"), "yes-no", REFUSED),
    ],
)
def test_cut_refused_and_unusual_replies(reply, how, margin):
    assert read(reply, how) == (margin if isinstance(margin, Unanswered) else pytest.approx(margin))


def test_a_pair_with_one_order_unanswered_has_no_points(connect):
    replies = {"a cat": completion("A"), "a dog": error(400, "content_policy_violation"), "a hen": b"<p>"}
    scorer, _ = connect(lambda request: replies[request.captions[0]], ask="choice")
    assert ask(scorer, PAIR, Pair("a cat", "a hen")) == [REFUSED, UNREADABLE]
    with pytest.raises(BadScores, match="refused"):
        scorer.score([scorer.prepare(picture(0))], [[PAIR]])


def test_a_run_of_nothing_but_cut_replies_stops_early(connect):
    scorer, server = connect(lambda _: completion("", finish="length"), ask="choice", concurrency=2)
    with pytest.raises(OptionError, match="--max-tokens"):
        ask(scorer, *(Pair(f"{n} cats", "a dog") for n in range(100)))
    assert len(server.requests) < 40


def test_a_busy_server_is_asked_again_after_longer_and_longer_waits(connect, waits):
    replies = [error(429, Retry_After="7"), error(500), error(200, "upstream"), error(503), yes(0.5)]
    assert ask(connect(lambda _: replies.pop(0), ask="yes-no")[0], "a cat") == [0]
    assert waits[0] == 7 and 1 <= waits[1] < waits[2] < waits[3]


@pytest.mark.parametrize(("reply", "tries"), [(error(503), 10), (error(429, "insufficient_quota"), 1)])
def test_a_server_that_stays_busy_stops_the_run(connect, reply, tries):
    scorer, server = connect(lambda _: reply, ask="yes-no", concurrency=1)
    with pytest.raises(VlfoilError, match="resumes"):
        ask(scorer, *PAIR)
    assert len(server.requests) == tries


def test_settings_that_a_server_refuses_are_replaced(connect):
    def strict(request):
        refused = [name for name in ("max_tokens", "temperature") if name in request.body]
        refused += ["top_logprobs"] * (request.body["top_logprobs"] > 5)
        return error(400, f"Unsupported: {refused[0]}") if refused else yes(0.5)

    scorer, server = connect(strict, max_tokens=500)
    assert ask(scorer, "a cat") == [0]
    assert server.requests[-1].body["max_completion_tokens"] == 500


def test_requests_for_several_pictures_are_in_flight_together(connect):
    together = Barrier(6, timeout=30)
    scorer, _ = connect(lambda _: yes(0.5 + together.wait() * 0), ask="yes-no", concurrency=6)
    found = scorer.score([scorer.prepare(picture(number)) for number in range(3)], [PAIR] * 3)
    assert np.array(found).tolist() == [[0, 0]] * 3


def test_no_reply_is_paid_for_twice(connect, tmp_path):
    replies = {"a cat": yes(0.5), "a hen": completion(None, refusal="no"), "a dog": error(401)}
    scorer, server = connect(lambda request: replies[request.captions[0]], ask="yes-no", concurrency=1)
    with pytest.raises(VlfoilError, match="401"):
        ask(scorer, *replies, folder=tmp_path)
    (journal,) = tmp_path.iterdir()
    journal.write_bytes(journal.read_bytes() + b'["cut')
    replies["a dog"] = yes(0.5)
    server.requests.clear()
    again = load_model("openai:mock", ModelOptions(base_url=server.url, ask="yes-no"))
    assert ask(again, *replies, folder=tmp_path) == [0, REFUSED, 0]
    assert [request.captions for request in server.requests] == [["a dog"]]
    assert again.usage() == Usage(3, 300, 6)
    ask(again, "a cat", folder=tmp_path, shown=replace(picture(0), pixels=picture(1).pixels))
    assert len(server.requests) == 2


@pytest.mark.parametrize("status", [200, 400, 401, 404, 429])
def test_the_key_reaches_no_message_or_log(connect, caplog, status):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(VlfoilError) as raised:
        connect(lambda request: error(status, f"{request.headers['Authorization']} or {KEY[:14]}... is bad"))
    assert "4f9a8b" not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_only_the_given_address_is_used(connect, monkeypatch):
    with serve(lambda _: yes(0.5)) as other:
        for variable in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(variable, other.url)
        with pytest.raises(OptionError, match="no default address"):
            load_model("openai:mock", ModelOptions())
        with pytest.raises(VlfoilError, match="307"):
            connect(lambda _: error(307, Location=f"{other.url}/chat/completions"))
    assert not other.requests


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base_url": "localhost:8000"}, "http or https"),
        ({"base_url": "http://me:secret@localhost/v1"}, "no key, password"),
        ({"base_url": "http://localhost/v1?key=secret"}, "no key, password"),
        ({"base_url": f"http://localhost/{KEY}/v1"}, "no key, password"),
        ({"base_url": "http://localhost/v1/chat/completions"}, "End --base-url"),
        ({"concurrency": 0}, "--concurrency"),
        ({"precision": "float32"}, "server decides"),
        ({"ask": "choice", "prompt": "Is it {caption}?"}, "{a} and {b}"),
    ],
)
def test_wrong_options_are_refused_without_being_repeated(options, message):
    with pytest.raises(OptionError, match=message) as raised:
        check_model("openai:mock", ModelOptions(**{"base_url": "http://localhost/v1"} | options))
    assert "secret" not in str(raised.value) and KEY not in str(raised.value)


@pytest.mark.parametrize("turned", [False, True])
def test_the_server_sees_the_pixels_that_a_local_model_would(connect, tmp_path, turned):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture(0).pixels.save(path := tmp_path / "photo.jpg", **({"exif": exif} if turned else {}))
    shown = replace(picture(0), path=path, pixels=load_picture(path))
    scorer, server = connect(lambda _: yes(0.5))
    ask(scorer, "a cat", shown=shown)
    sent = server.requests[-1]
    assert np.array_equal(sent.pixels, shown.pixels) and not sent.pixels.getexif()
    assert (sent.data == path.read_bytes()) != turned
