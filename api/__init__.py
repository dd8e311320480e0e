"""vlfoil's commands as Python functions. Each loads its libraries when first used."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "download": "pipeline.download",
    "build": "pipeline.build",
    "audit": "scoring.audit",
    "review": "scoring.review",
    "score": "scoring.score",
    "models": "scoring.models",
    "report": "scoring.report",
    "explain": "scoring.explain",
    "export": "scoring.exchange",
    "import_corpus": "scoring.exchange",
    "open_corpus": "schemas.corpus",
    "open_run": "scoring.run",
    "VlfoilError": "schemas.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vlfoil' has no attribute {name!r}")
    return getattr(import_module(f"vlfoil.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
