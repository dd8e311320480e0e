"""vlfoil's commands as Python functions. Each loads its libraries when first used."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

__version__ = "0.3.0"

_HOMES = {
    "download": "download",
    "build": "pipeline.build",
    "audit": "curation.audit",
    "review": "curation.review",
    "filter_corpus": "curation.filter",
    "why": "curation.why",
    "evaluate": "scoring.evaluate",
    "score": "scoring.score",
    "models": "models.families",
    "report": "scoring.report",
    "explain": "scoring.explain",
    "export": "curation.exchange",
    "import_corpus": "curation.exchange",
    "open_corpus": "storage.corpus",
    "open_run": "scoring.run",
    "VlfoilError": "schemas.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    name = "filter_corpus" if name == "filter" else name  # the command's name, which `import *` leaves alone
    if name not in _HOMES:
        raise AttributeError(f"module 'vlfoil' has no attribute {name!r}")
    return getattr(import_module(f"vlfoil.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        """`download` and `models` are folders too. Importing one must not hide the function of its name."""
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
