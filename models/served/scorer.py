"""Score through a server, with many requests in flight."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import numpy as np
from PIL import Image

from ...schemas.errors import OptionError, VlfoilError
from ..interface import BadScores, ModelOptions, Picture, Question, Scorer, Unanswered, Usage
from ..prompts import PROMPTS, given_ask, number, texts
from ..provenance import describe
from .endpoint import Endpoint, Rejected
from .journal import Journal
from .replies import Reply
from .uploads import Upload, upload

_CONCURRENCY = 16
_MAX_TOKENS = 16
_PROBES = ("a red square", "a blue square", "a green square")
_UNREADABLE_AT_FIRST = 32  # replies, with no answer among them, after which the rest would be wasted


class Served:
    """A `ServedScorer`."""

    def __init__(self, name: str, options: ModelOptions) -> None:
        assert options.base_url
        base_url, max_tokens = options.base_url.rstrip("/"), options.max_tokens or _MAX_TOKENS
        self._endpoint = Endpoint(base_url, name, max_tokens)
        self._resize, self._concurrency = options.resize, options.concurrency or _CONCURRENCY
        self.pictures_at_once = self._concurrency
        self._probes: list[Usage] = []
        self._has_log_probabilities = False
        self._ask = given_ask(options) or self._probe()
        self._prompt = options.prompt or PROMPTS[self._ask]
        self.provenance = describe(
            f"openai:{name}",
            "served",
            options,
            ask=self._ask,
            prompt=self._prompt,
            base_url=base_url,
            max_tokens=max_tokens,
            precision=None,
        )
        self._journal = Journal()
        self._pool: ThreadPoolExecutor | None = None
        self._failure: VlfoilError | None = None
        self._has_answered, self._unreadable = False, 0

    def prepare(self, picture: Picture) -> Upload:
        return upload(picture, self._resize)

    def count_requests(self, captions: int) -> int:
        return captions * (2 if self._ask == "choice" else 1)

    def usage(self) -> Usage:
        return self._journal.usage

    @contextmanager
    def session(self, folder: Path | None = None) -> Iterator[None]:
        self._journal, self._failure = Journal(folder), None
        while self._probes:
            self._journal.add("probe", Unanswered.UNREADABLE, self._probes.pop())
        self._has_answered |= any(isinstance(margin, float) for margin in self._journal.margins.values())
        self._endpoint.stopping.clear()
        self._pool = ThreadPoolExecutor(self._concurrency)
        try:
            yield
        finally:
            self._endpoint.stopping.set()
            self._pool.shutdown(cancel_futures=True)  # waits for those in flight, which are paid for

    def send(self, prepared: Upload, captions: Sequence[Question]) -> Callable[[], list[float | Unanswered]]:
        assert self._pool, "send needs a session"
        submit = self._pool.submit
        asked = [texts(self._prompt, question) for question in captions]
        # A row and its swapped twin on one picture are the same two requests.
        distinct = dict.fromkeys(text for group in asked for text in group)
        sent = {text: submit(self._margin, prepared, text) for text in distinct}
        return lambda: [_combine([sent[text] for text in group]) for group in asked]

    def score(self, prepared: Sequence[Upload], captions: Sequence[Sequence[Question]]) -> list[np.ndarray]:
        """For callers that need every number."""
        with self.session():
            waits = [self.send(*pair) for pair in zip(prepared, captions, strict=True)]
            answers = [wait() for wait in waits]
        for picture, numbers in enumerate(answers):
            for caption, found in enumerate(numbers):
                if isinstance(found, Unanswered):
                    raise BadScores(f"The server gave no answer ({found})", picture, caption)
        return [np.array(numbers, np.float32) for numbers in answers]

    def _margin(self, picture: Upload, text: str) -> float | Unanswered:
        asked = [self.provenance[key] for key in ("name", "base_url", "ask", "max_tokens")]
        request = sha256(repr([*asked, picture.digest, text]).encode()).hexdigest()[:32]
        if (kept := self._journal.margins.get(request)) is not None:
            return kept
        if self._failure is None:
            try:
                return self._request(request, picture, text)
            except Rejected as error:
                remedy = " Give --ask choice." if "logprobs" in str(error) else ""
                self._stop(VlfoilError(f"{picture.image}: {error}{remedy}"))
            except VlfoilError as error:
                self._stop(error)
        assert self._failure
        raise self._failure

    def _stop(self, failure: VlfoilError) -> None:
        self._failure = self._failure or failure
        self._endpoint.stopping.set()

    def _request(self, request: str, picture: Upload, text: str) -> float | Unanswered:
        reply = self._endpoint.ask(picture.url, text, self._ask == "yes-no")
        margin = reply.margin(self._ask)
        if margin is Unanswered.UNREADABLE and not self._has_answered:
            self._refuse_a_useless_run(reply)
        self._has_answered |= not isinstance(margin, Unanswered)
        self._journal.add(request, margin, reply.usage)
        return margin

    def _refuse_a_useless_run(self, reply: Reply) -> None:
        self._has_log_probabilities |= reply.has_log_probabilities
        if self._ask == "yes-no" and reply.text and not self._has_log_probabilities:
            raise OptionError(
                f"{self._endpoint.base_url} returns no log-probabilities, which --ask yes-no needs."
                " Give --ask choice."
            )
        self._unreadable += 1
        if self._unreadable >= _UNREADABLE_AT_FIRST:
            remedy = (
                "It was cut short: raise --max-tokens" if reply.is_cut else "Try another --prompt or --ask"
            )
            raise OptionError(
                f"None of the first {_UNREADABLE_AT_FIRST} replies holds an answer."
                f" The last was {self._endpoint.quote(reply.text)}. {remedy}."
            )

    def _probe(self) -> str:
        """Servers refuse log-probabilities, or leave them out without a word, so only a request tells."""
        square = upload(Picture("", "", None, Image.new("RGB", (224, 224), "red")), "model").url
        for caption in _PROBES:
            (text,) = texts(PROMPTS["yes-no"], caption)
            try:
                reply = self._endpoint.ask(square, text, log_probabilities=True)
            except Rejected:
                reply = self._endpoint.ask(square, text, log_probabilities=False)
            self._probes.append(reply.usage)
            if reply.has_log_probabilities:
                self._has_log_probabilities = True
                return "yes-no"
            if reply.text and not reply.is_refusal:
                break
        if not reply.is_completion:
            raise OptionError(f"{self._endpoint.base_url} returns no chat completion. Check --base-url.")
        return "choice"


def _combine(orders: list[Future[float | Unanswered]]) -> float | Unanswered:
    margins = [order.result() for order in orders]
    for reason in Unanswered:
        if reason in margins:
            return reason
    return number([float(margin) for margin in margins])


def load(name: str, options: ModelOptions) -> Scorer:
    return Served(name, options)
