"""Packaging. Each top-level folder installs as a part of `vlfoil`."""

from pathlib import Path

from setuptools import find_packages, setup

FOLDERS = ["schemas", "transforms", "pipeline", "scoring", "cli", "sample"]
SUBPACKAGES = [f"{top}.{name}" for top in FOLDERS for name in find_packages(top)]

setup(
    name="vlfoil",
    version="0.1.0",
    description="A benchmark of what vision-language models can and cannot see",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11",
    packages=["vlfoil", *(f"vlfoil.{name}" for name in FOLDERS + SUBPACKAGES)],
    package_dir={"vlfoil": "api", **{f"vlfoil.{name}": name for name in FOLDERS}},
    entry_points={"console_scripts": ["vlfoil = vlfoil.cli.main:main"]},
)
