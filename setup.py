"""Packaging. Each top-level folder installs as a part of `vlfoil`."""

import re
from pathlib import Path

from setuptools import find_packages, setup

FOLDERS = [
    "schemas",
    "storage",
    "models",
    "transforms",
    "pipeline",
    "scoring",
    "curation",
    "download",
    "cli",
    "sample",
]
SUBPACKAGES = [f"{top}.{name}" for top in FOLDERS for name in find_packages(top)]

# The tested versions are in constraints.txt.
REQUIREMENTS = [
    "apache-beam>=2.79,<3",
    "charset-normalizer>=3.3",
    "filelock>=3.15",
    "huggingface_hub>=1",
    "jinja2>=3.1",
    "joblib>=1.4",
    "matplotlib>=3.9",
    "msgspec>=0.19",
    "numpy>=2",
    "openai>=3.77,<4",
    "pillow>=11",
    "platformdirs>=4",
    "polars>=2,<3",
    "protobuf>=5",
    "pyarrow>=21",
    "pyyaml>=6",
    "requests>=2.32",
    "rich>=14",
    "safetensors>=0.5",
    "scipy>=1.14",
    "sentence-transformers>=6.3,<7",
    "sentencepiece>=0.2",
    "spacy-lookups-data>=1.0.5",
    "tenacity>=9",
    "tokenizers>=0.22",
    "torch>=2.13,<3",
    "transformers>=5.27,<6",
    "urllib3>=2.2",
]
EXTRAS = {
    # FAISS's two builds overwrite each other, so take exactly one.
    "cpu": ["faiss-cpu>=1.15"],
    "gpu": ["faiss-gpu==1.15.1"],
    "gcp": ["apache-beam[gcp]", "build"],
    "aws": ["apache-beam[aws]"],
    "open-clip": ["open_clip_torch>=4.3"],
    "lexicon": ["nltk>=3.9"],
    "bench": ["psutil>=6"],
    "fuzz": ["atheris>=3", "hypothesis"],
    "lint": ["import-linter", "mypy", "ruff"],
    "test": [
        "apache-beam[aws,gcp]",
        "build",
        "datasets",
        "duckdb",
        "hypothesis",
        "moto[server]",
        "nltk>=3.9",
        "pandas",
        "playwright",
        "psutil>=6",
        "pytest",
        "pytest-xdist",
    ],
}


def data_files(folder: str) -> list[str]:
    """Everything below a folder that is not code: the sample, word tables and page templates."""
    paths = (path.relative_to(folder) for path in Path(folder).rglob("[!.]*") if path.is_file())
    return sorted(path.as_posix() for path in paths if path.suffix not in (".py", ".pyc"))


setup(
    name="vlfoil",
    version=re.findall(r'__version__ = "(.+)"', Path("api/__init__.py").read_text(encoding="utf-8"))[0],
    description="A benchmark of what vision-language models can and cannot see",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11,<3.15",
    install_requires=REQUIREMENTS,
    extras_require=EXTRAS,
    packages=["vlfoil", *(f"vlfoil.{name}" for name in FOLDERS + SUBPACKAGES)],
    package_dir={"vlfoil": "api", **{f"vlfoil.{name}": name for name in FOLDERS}},
    package_data={f"vlfoil.{name}": data_files(name) for name in FOLDERS},
    include_package_data=False,
    entry_points={"console_scripts": ["vlfoil = vlfoil.cli.main:main"]},
)
