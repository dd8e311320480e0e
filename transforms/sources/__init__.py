"""Readers of the annotation files: plan what to read, load the small files, then read each range."""

from .context import Context
from .plan import RANGE_BYTES, FileRange, InputFile, Plan, plan_reading
from .ranges import FactBatch, read_range
from .side_files import load_context
from .tally import Rejected, Tally, check_rejections

__all__ = [
    "RANGE_BYTES",
    "Context",
    "FactBatch",
    "FileRange",
    "InputFile",
    "Plan",
    "Rejected",
    "Tally",
    "check_rejections",
    "load_context",
    "plan_reading",
    "read_range",
]
