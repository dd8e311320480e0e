"""Put one question to a server, with back-off. No error that leaves here holds the key."""

import re
from contextlib import suppress
from threading import Event
from typing import Any

import openai
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential_jitter

from ...schemas.errors import VlfoilError
from .address import KEY_VARIABLE, api_key, without_key
from .replies import Reply

_TRIES = 10  # about two minutes, which outlasts a limit by the minute
_TRIES_TO_CONNECT = 3  # until the first reply: a wrong address should fail soon
_LONGEST_WAIT = 300  # seconds, whatever Retry-After says
_BACK_OFF = wait_exponential_jitter(0.5, max=30, jitter=0.5)
_QUOTED = 300
_POLICY = re.compile(r"content.?(filter|policy|management)|moderation|safety system|inappropriate", re.I)
# Settings that some servers refuse: the word in their error, and what to send instead.
_CONCESSIONS: dict[str, dict[str, Any]] = {"top_logprobs": {"top_logprobs": 5}, "temperature": {}}


class Rejected(VlfoilError):
    """The server does not take a request of this form."""


class _Busy(VlfoilError):
    def __init__(self, problem: str, wait: float = 0, tries: int = _TRIES) -> None:
        super().__init__(f"{problem} The same command resumes the run.")
        self.wait, self.tries = wait, tries


class Endpoint:
    """Threads may share it."""

    def __init__(self, base_url: str, model: str, max_tokens: int) -> None:
        self.base_url, self.model, self._key = base_url, model, api_key()
        self.stopping = Event()  # cuts a back-off short
        # A redirect, or a proxy for plain http, would take the pictures and the key to another address.
        connections = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=base_url.lower().startswith("https:")
        )
        self._client = openai.OpenAI(
            base_url=base_url, api_key=self._key or "none", max_retries=0, http_client=connections
        )
        self._settings: dict[str, Any] = {"temperature": 0, "max_tokens": max_tokens, "top_logprobs": 20}
        self._concessions = _CONCESSIONS | {"max_tokens": {"max_completion_tokens": max_tokens}}
        self._has_replied = False

    def ask(self, picture_url: str, text: str, log_probabilities: bool) -> Reply:
        content = [{"type": "image_url", "image_url": {"url": picture_url}}, {"type": "text", "text": text}]
        retrying = Retrying(
            sleep=self._sleep,
            retry=retry_if_exception_type(_Busy),
            wait=lambda state: max(_BACK_OFF(state), min(_fault(state).wait, _LONGEST_WAIT)),
            stop=lambda state: state.attempt_number >= _fault(state).tries,
            reraise=True,
        )
        return retrying(self._post, [{"role": "user", "content": content}], log_probabilities)

    def quote(self, text: object) -> str:
        """A server's words, fit to show."""
        return repr(without_key(str(text), self._key)[:_QUOTED])

    def _sleep(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            raise VlfoilError("The run was stopped.")

    def _post(self, messages: list[Any], log_probabilities: bool) -> Reply:
        settings: dict[str, Any] = self._settings | {"logprobs": True}
        if not log_probabilities:
            del settings["logprobs"], settings["top_logprobs"]
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self.model, messages=messages, **settings
            )
        except openai.APIConnectionError as error:
            problem = f"No reply from {self.base_url}: {self.quote(error.__cause__ or error)}."
            if self._has_replied:
                raise _Busy(problem) from None
            raise _Busy(f"{problem} Check --base-url and the server.", tries=_TRIES_TO_CONNECT) from None
        except openai.APIStatusError as error:
            self._has_replied = True
            if error.status_code in (400, 403, 422) and _POLICY.search(error.response.text):
                return Reply(refused=True)
            if error.status_code in (400, 422) and self._concede(error.response.text, settings):
                return self._post(messages, log_probabilities)
            raise self._explain(error) from None
        self._has_replied = True
        reply = Reply(response.content)
        if reply.error:
            if _POLICY.search(str(reply.error)):
                return Reply(refused=True)
            raise _Busy(f"{self.base_url} keeps answering with an error: {self.quote(reply.error)}.")
        return reply

    def _concede(self, complaint: str, sent: dict[str, Any]) -> bool:
        for name, instead in self._concessions.items():
            if name in complaint and name in sent and sent[name] != instead.get(name):
                self._settings = {
                    key: value for key, value in self._settings.items() if key != name
                } | instead
                return True
        return False

    def _explain(self, error: openai.APIStatusError) -> VlfoilError:
        status, words = error.status_code, error.response.text
        if status == 401:  # its words are left out, as they often show the ends of the key
            problem = "does not take the key in" if self._key else "needs a key. Give it in"
            return VlfoilError(f"{self.base_url} answered 401: it {problem} {KEY_VARIABLE}.")
        said = f"{self.base_url} answered {status}: {self.quote(words)}."
        if status == 404 or status < 400:
            return VlfoilError(f"{said} Check the model's name, and --base-url, which often ends in /v1.")
        is_busy = status in (408, 409, 429) or status >= 500
        if not is_busy or "logprobs" in words:
            return Rejected(said)
        wait = 0.0
        with suppress(ValueError):
            wait = float(error.response.headers.get("retry-after", ""))
        if "insufficient_quota" in words:
            return _Busy(said, tries=1)
        return _Busy(f"{said} Try later, or with a lower --concurrency.", wait)


def _fault(state: RetryCallState) -> _Busy:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, _Busy)
    return fault
