"""Read a chat completion: the first answer's lead over the second, or why it has none."""

import math
import re
from typing import Any

import msgspec

from ..interface import Unanswered, Usage

_LEAST_CHANCE = 1e-30
_THOUGHTS = re.compile(r"\A.*</think>|<think>.*", re.S)
_REFUSAL = re.compile(
    r"\Asorry|\bI(\Wm| am) (sorry|unable|not able)|\bI (can\Wt|cannot|won\Wt|will not|apologi[sz]e|refuse)\b",
    re.I,
)
_LEAD_IN = r"(?i:(?:the|my|correct|best|final|answer|option|caption|choice|letter|is)\b|[\W_])*"
_BEFORE_ANSWER = re.compile(_LEAD_IN)
# "A" is an answer, and "A dog" is not.
_LETTER_FIRST = re.compile(rf"{_LEAD_IN}([ABab])(?:[*_]*(?:[.):,\]\"'`\n]| +[-(]| is\b)|([*_\s]*\Z))")
_LETTER_LAST = re.compile(r"(?:\n|\b(?i:answer)(?: is)?)[\W_]*([AB])[\W_]*\Z")
_BOTH_LETTERS = re.compile(r"\bA\W* (?:or|and|nor) \W*B\b|\A\W*A\W+B\W*\Z|\A\W*A[.)] .*\n\W*B[.)] ")


class _Candidate(msgspec.Struct):
    token: str = ""
    logprob: float | None = None


class _Token(_Candidate):
    top_logprobs: list[_Candidate] | None = None


class _LogProbabilities(msgspec.Struct):
    content: list[_Token] | None = None


class _Part(msgspec.Struct):
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _LogProbabilities | None = None


class _Tokens(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: _Tokens | None = None
    error: Any = None


class Reply:
    def __init__(self, body: bytes = b"{}", refused: bool = False) -> None:
        try:
            completion = msgspec.json.decode(body, type=_Completion)
        except (msgspec.DecodeError, UnicodeDecodeError):
            completion = _Completion()
        self.is_completion = refused or completion.choices is not None
        self.error = None if completion.choices else completion.error  # gateways send these with status 200
        choice = completion.choices[0] if completion.choices else _Choice()
        message, counts = choice.message or _Message(), completion.usage or _Tokens()
        content = message.content or ""
        content = content if isinstance(content, str) else "".join(part.text for part in content)
        self.text = _THOUGHTS.sub("", content).strip()
        self.is_cut = choice.finish_reason == "length"
        self.usage = Usage(1, counts.prompt_tokens or 0, counts.completion_tokens or 0)
        self._tokens = (choice.logprobs.content if choice.logprobs else None) or []
        self._is_refused = refused or bool(message.refusal) or choice.finish_reason == "content_filter"

    @property
    def has_log_probabilities(self) -> bool:
        return any(token.top_logprobs for token in self._tokens)

    @property
    def is_refusal(self) -> bool:
        return self._is_refused or bool(_REFUSAL.search(self.text))

    def margin(self, ask: str) -> float | Unanswered:
        """The log-odds of Yes against No; for a choice, 1 for A and -1 for B."""
        if self.is_refusal:
            return Unanswered.REFUSED
        margin = self._letter() if ask == "choice" else self._log_odds()
        return Unanswered.UNREADABLE if margin is None else margin

    def _letter(self) -> float | None:
        if (
            not self.is_cut
            and (last := _LETTER_LAST.search(self.text))
            and not _BOTH_LETTERS.match(self.text)
        ):
            return 1.0 if last[1] == "A" else -1.0
        first = _LETTER_FIRST.match(self.text)
        if (
            not first
            or _BOTH_LETTERS.search(self.text)
            or re.search(r" is (not|wrong|incorrect)\b", self.text)
        ):
            return None
        if first[1] in "Bb":
            return -1.0
        return None if self.is_cut and first[2] is not None else 1.0  # it may have gone on "A dog"

    def _log_odds(self) -> float | None:
        before = ""
        for token in self._tokens:
            thinking = "<think>" in before and "</think>" not in before
            if _word(token) in ("yes", "no") and not thinking:
                answers = token.top_logprobs and _BEFORE_ANSWER.fullmatch(_THOUGHTS.sub("", before))
                return _yes_less_no(token) if answers else None
            before += token.token
        return None


def _word(candidate: _Candidate) -> str:
    return re.sub(r"[\W_Ġ]", "", candidate.token).lower()  # some servers leave a tokenizer's marks in


def _yes_less_no(token: _Token) -> float | None:
    candidates = token.top_logprobs or []
    if all(candidate.token != token.token for candidate in candidates):
        candidates = [*candidates, token]
    chances = [(_word(one), math.exp(min(one.logprob, 0))) for one in candidates if one.logprob is not None]
    yes, no = (sum(chance for word, chance in chances if word == answer) for answer in ("yes", "no"))
    if not yes and not no:
        return None
    # An answer that is not listed has at most the least chance listed, and at most what the list leaves.
    listed = [chance for _, chance in chances]
    unlisted = max(min(*listed, 1 - sum(listed)), _LEAST_CHANCE)
    return math.log(yes or unlisted) - math.log(no or unlisted)
