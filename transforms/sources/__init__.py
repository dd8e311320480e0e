"""Readers of the annotation files: plan what to read, load the small files, then read each range."""

from .context import Context
from .listing import Listing
from .plan import RANGE_BYTES, WHAT_DATA_HOLDS, Plan, plan_reading
from .ranges import FactBatch, load_context, read_range
from .source import FileRange, InputFile
from .tally import Rejected, Tally, check_rejections
from .terms import terms_with

__all__ = [
    "RANGE_BYTES",
    "WHAT_DATA_HOLDS",
    "Context",
    "FactBatch",
    "FileRange",
    "InputFile",
    "Listing",
    "Plan",
    "Rejected",
    "Tally",
    "check_rejections",
    "load_context",
    "plan_reading",
    "read_range",
    "terms_with",
]
