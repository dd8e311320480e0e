# Every target sets up .venv itself. Give variables on the command line: make corpus DATA=data OUT=corpus

PYTHON = python3
DATA = sample/annotations
OUT = $(if $(and $(ON_DATAFLOW),$(BUCKET)),$(BUCKET_URL)/vlfoil/corpus,corpus)
# More options for the target's command.
ARGS =
# For a cluster. On Dataflow, BUCKET takes the job's files and the corpus, IMAGE is the workers' container,
# and GPU their accelerator's type.
RUNNER =
PROJECT =
REGION =
BUCKET =
IMAGE =
GPU =
# `gpu` where NVIDIA's driver sees a card.
DEVICE := $(shell nvidia-smi -L 2>/dev/null | grep -q '^GPU' && echo gpu || echo cpu)
TORCH_CPU_INDEX = https://download.pytorch.org/whl/cpu

BIN = .venv/bin
PIP_INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
INSTALLED = .venv/.installed-$(DEVICE)
SOURCE_FOLDERS = schemas storage models transforms pipeline scoring curation download cli sample
TORCH_CPU := $(shell grep '^torch==' constraints.txt)+cpu

quote = '$(subst ','\'',$(1))'
flag = $(if $(2),--$(1)=$(call quote,$(2)))
BUCKET_URL = gs://$(patsubst gs://%,%,$(BUCKET:/=))
ON_DATAFLOW = $(findstring Dataflow,$(RUNNER))
CLUSTER_FLAGS = $(call flag,runner,$(RUNNER)) $(call flag,project,$(PROJECT)) $(call flag,region,$(REGION)) \
	$(if $(BUCKET),$(call flag,temp_location,$(BUCKET_URL)/temp) $(call flag,staging_location,$(BUCKET_URL)/staging)) \
	$(if $(ON_DATAFLOW),--setup_file=./setup.py) $(call flag,gpu,$(GPU)) \
	$(if $(IMAGE),$(call flag,sdk_container_image,$(IMAGE)) --sdk_location=container)
BUILD_NEEDS = $(INSTALLED) $(if $(ON_DATAFLOW)$(findstring gs://,$(DATA) $(OUT)),$(INSTALLED)+gcp) \
	$(if $(findstring s3://,$(DATA) $(OUT)),$(INSTALLED)+aws)

.PHONY: corpus download benchmark test lint bench hidden-labels check-gpu fuzz lexicon install
.NOTPARALLEL:

# Build DATA into OUT. With no DATA, the packaged sample.
corpus: $(BUILD_NEEDS)
	$(BIN)/vlfoil build $(call quote,$(DATA)) --out $(call quote,$(OUT)) $(strip $(CLUSTER_FLAGS)) $(ARGS)

# Fetch the official annotation files.
download: DATA = data
download: $(INSTALLED)
	$(BIN)/vlfoil download $(call quote,$(DATA)) $(ARGS)

# The standard recipe, whose options are fixed. It fetches the official files unless DATA is given.
benchmark: DATA = data
benchmark: OUT = standard
benchmark: $(BUILD_NEEDS)
	$(if $(filter command line,$(origin DATA)),,$(BIN)/vlfoil download $(call quote,$(DATA)))
	$(BIN)/vlfoil build $(call quote,$(DATA)) --out $(call quote,$(OUT)) --sources vg,swig,vaw,hake \
		--sampling mirrored --edits replace --threshold 0.5 --seed 0 --train-share 0 --max-per-cell 2000

test: $(INSTALLED)+test
	$(BIN)/python -m pytest $(ARGS)

# mypy and import-linter can't follow setup.py's package_dir, so they get a copy in the installed layout.
lint: $(INSTALLED)+lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/mypy && mkdir -p build/mypy/vlfoil
	cp -Rp api/*.py $(SOURCE_FOLDERS) build/mypy/vlfoil
	cd build/mypy && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p vlfoil
	cd build/mypy && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache

# Time every command.
bench: $(INSTALLED)+bench
	$(BIN)/python -m benchmarks.commands $(ARGS)

# Count the false captions that labels hidden from a build make true.
hidden-labels: $(INSTALLED)+bench
	$(BIN)/python -m benchmarks.hidden_labels $(ARGS)

# Compare a build and a score run on CUDA with the CPU's.
check-gpu: $(INSTALLED)+bench
	$(BIN)/python -m benchmarks.check_gpu $(ARGS)

# Fuzz the JSON splitter and the parser of SWiG's abstracts.
fuzz: ARGS = -max_total_time=120
fuzz: $(INSTALLED)+fuzz
	$(BIN)/python -m tests.transforms.sources.fuzz splitter $(ARGS)
	$(BIN)/python -m tests.transforms.sources.fuzz abstracts $(ARGS)

# Derive the packaged word tables from WordNet 3.0 again.
lexicon: $(INSTALLED)+lexicon
	$(BIN)/python -m vlfoil.transforms.vocabulary.lexicon.derive $(ARGS)

install: $(INSTALLED)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("vlfoil needs Python 3.11 or newer: give make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

# On Linux, PyPI's torch brings gigabytes of CUDA libraries. So without a GPU the CPU build goes in first,
# from pip's own sources if they have it, else from PyTorch's index.
$(INSTALLED): setup.py constraints.txt | $(BIN)/pip
	@echo "Installing vlfoil[$(DEVICE)] into .venv. The first time takes a few minutes."
	@if ls .venv/.installed-$(if $(filter cpu,$(DEVICE)),gpu,cpu) >/dev/null 2>&1; then \
		$(BIN)/python -m pip uninstall --quiet --yes torch faiss-cpu faiss-gpu && rm .venv/.installed-*; fi
ifeq ($(DEVICE) $(shell uname -s),cpu Linux)
	$(PIP_INSTALL) --no-deps $(TORCH_CPU) 2>/dev/null || $(PIP_INSTALL) --no-deps $(TORCH_CPU) --index-url $(TORCH_CPU_INDEX)
endif
	$(PIP_INSTALL) --editable '.[$(DEVICE)]'
	@touch $@

$(INSTALLED)+%: $(INSTALLED)
	$(PIP_INSTALL) --editable '.[$(DEVICE),$*]'
	@touch $@
