# Every target sets up .venv itself. Give variables on the command line: make corpus DATA=data OUT=corpus

PYTHON = python3
DATA = sample/annotations
OUT = $(if $(and $(ON_DATAFLOW),$(BUCKET)),$(BUCKET_URL)/vlfoil/corpus,corpus)
# The pictures' folder, for a build that looks at them.
IMAGES =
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

SYSTEM := $(shell uname -s)
MACHINE := $(shell uname -m)
# `gpu` where NVIDIA's driver sees a card.
DEVICE := $(shell nvidia-smi -L 2>/dev/null | grep -q '^GPU' && echo gpu || echo cpu)
lowest = $(shell nvidia-smi --query-gpu=$(1) --format=csv,noheader 2>/dev/null | grep -o '^[0-9]*\.[0-9]*' | sort -n | head -1)
# Without a driver to ask, as on a cluster's login node, DEVICE=gpu takes these.
DRIVER := $(or $(call lowest,driver_version),580)
CARD := $(or $(call lowest,compute_cap),8.0)
holds = $(shell awk 'BEGIN { if ($(1)) print "yes" }')
ON_ARM = $(filter aarch64 arm64,$(MACHINE))

# What each build runs on: CUDA 13 is PyPI's torch, and the others come from PyTorch's index.
SUITS_CU130 = $(call holds,$(DRIVER) >= 580 && $(CARD) >= $(if $(ON_ARM),8.0,7.5))
SUITS_CU126 = $(call holds,$(DRIVER) >= 525 && $(CARD) >= $(if $(ON_ARM),8.0,5.0) && $(CARD) < 10)
SUITS_FAISS_GPU = $(if $(ON_ARM),,$(call holds,$(CARD) >= 7.0))
TORCH := $(if $(filter gpu,$(DEVICE)),$(if $(SUITS_CU130),cu130,$(if $(SUITS_CU126),cu126,cpu)),cpu)
FAISS := $(if $(and $(filter cu%,$(TORCH)),$(SUITS_FAISS_GPU)),gpu,cpu)
TORCH_BUILD := $(shell grep '^torch==' constraints.txt)+$(TORCH)
TORCH_INDEX = https://download.pytorch.org/whl/$(TORCH)

# Why there are no wheels for this machine or Python, or nothing.
PYTHON_VERSION = $(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)
GLIBC_MINOR = $(shell getconf GNU_LIBC_VERSION 2>/dev/null | cut -d. -f2)
UNSUPPORTED = $(strip $(or \
	$(if $(filter Linux Darwin,$(SYSTEM)),,Linux or macOS and this is $(SYSTEM); on Windows use WSL), \
	$(if $(filter x86_64 aarch64 arm64,$(MACHINE)),,an x86-64 or ARM64 processor and this is $(MACHINE)), \
	$(if $(filter Darwin-x86_64,$(SYSTEM)-$(MACHINE)),Apple silicon without Rosetta: torch has no wheels for Intel Macs), \
	$(if $(filter Darwin,$(SYSTEM)),$(if $(call holds,$(shell uname -r | cut -d. -f1) < 23),macOS 14 or later)), \
	$(if $(filter Linux,$(SYSTEM)),$(if $(call holds,$(or $(GLIBC_MINOR),0) < 28),a Linux with glibc 2.28 or later)), \
	$(if $(filter 3.11 3.12 3.13 3.14,$(PYTHON_VERSION)),,Python 3.11 to 3.14 and $(PYTHON) is \
		$(or $(PYTHON_VERSION),missing); name another with PYTHON=python3.13)))

BIN = .venv/bin
PIP_INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
INSTALLED = .venv/.installed-$(TORCH)$(if $(filter gpu,$(FAISS)),-faiss-gpu)
SOURCE_FOLDERS = schemas storage models transforms pipeline scoring curation download cli sample

quote = '$(subst ','\'',$(1))'
flag = $(if $(2),--$(1)=$(call quote,$(2)))
IMAGES_FLAG = $(call flag,images,$(IMAGES))
DATA_IS_GIVEN = $(filter command line,$(origin DATA))
STANDARD_OPTIONS = --sampling mirrored --edits replace --threshold 0.5 --seed 0 --train-share 0 --max-per-cell 2000
BUCKET_URL = gs://$(patsubst gs://%,%,$(BUCKET:/=))
ON_DATAFLOW = $(findstring Dataflow,$(RUNNER))
CLUSTER_FLAGS = $(call flag,runner,$(RUNNER)) $(call flag,project,$(PROJECT)) $(call flag,region,$(REGION)) \
	$(if $(BUCKET),$(call flag,temp_location,$(BUCKET_URL)/temp) $(call flag,staging_location,$(BUCKET_URL)/staging)) \
	$(if $(ON_DATAFLOW),--setup_file=./setup.py) $(call flag,gpu,$(GPU)) \
	$(if $(IMAGE),$(call flag,sdk_container_image,$(IMAGE)) --sdk_location=container)
BUILD_NEEDS = $(INSTALLED) $(if $(ON_DATAFLOW)$(findstring gs://,$(DATA) $(OUT) $(IMAGES)),$(INSTALLED)+gcp) \
	$(if $(findstring s3://,$(DATA) $(OUT) $(IMAGES)),$(INSTALLED)+aws)

.PHONY: corpus download benchmark benchmark-matched test lint bench hidden-labels check-gpu harnesses fuzz lexicon install
.NOTPARALLEL:

# Build DATA into OUT. With no DATA, the packaged sample.
corpus: $(BUILD_NEEDS)
	$(BIN)/vlfoil build $(call quote,$(DATA)) --out $(call quote,$(OUT)) $(strip $(IMAGES_FLAG) $(CLUSTER_FLAGS)) $(ARGS)

# Fetch the official annotation files, and with IMAGES their pictures.
download: DATA = data
download: $(INSTALLED)
	$(BIN)/vlfoil download $(call quote,$(DATA)) $(IMAGES_FLAG) $(ARGS)

# The standard recipe, from annotations alone. It fetches the official files unless DATA is given.
benchmark: DATA = data
benchmark: OUT = standard
benchmark: $(BUILD_NEEDS)
	$(if $(DATA_IS_GIVEN),,$(BIN)/vlfoil download $(call quote,$(DATA)))
	$(BIN)/vlfoil build $(call quote,$(DATA)) --out $(call quote,$(OUT)) --sources vg,swig,vaw,hake,coco \
		$(STANDARD_OPTIONS)

# COCO's validation set, with scenes matched on its pictures. It fetches both unless DATA is given.
benchmark-matched: DATA = data
benchmark-matched: IMAGES = $(if $(DATA_IS_GIVEN),$(DATA),images)
benchmark-matched: OUT = matched
benchmark-matched: $(BUILD_NEEDS)
	$(if $(DATA_IS_GIVEN),,$(BIN)/vlfoil download $(call quote,$(DATA)) --sources coco $(IMAGES_FLAG))
	$(BIN)/vlfoil build $(call quote,$(DATA)) --out $(call quote,$(OUT)) --sources coco $(IMAGES_FLAG) \
		$(STANDARD_OPTIONS)

test: $(INSTALLED)+test
	OMP_WAIT_POLICY=PASSIVE $(BIN)/python -m pytest --numprocesses=2 --dist=loadfile $(ARGS)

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

# Compare builds and score runs on CUDA with the CPU's.
check-gpu: $(INSTALLED)+bench
	$(BIN)/python -m benchmarks.check_gpu $(ARGS)

# Run MTEB, lmms-eval and VLMEvalKit on an export, each in an environment of its own.
harnesses: $(INSTALLED)+bench
	$(BIN)/python -m benchmarks.harnesses $(ARGS)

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
	$(if $(UNSUPPORTED),$(error vlfoil needs $(UNSUPPORTED)))
	$(PYTHON) -m venv .venv

# On Linux, PyPI's torch brings gigabytes of CUDA 13. So any other build goes in first, from pip's own sources
# if they have it, else from PyTorch's index. What was installed for other hardware leaves before.
# The sources are compiled here, as under PYTHONDONTWRITEBYTECODE each process would do it again.
$(INSTALLED): setup.py constraints.txt | $(BIN)/pip
ifeq ($(DEVICE) $(TORCH),gpu cpu)
	@echo "No build of torch suits this GPU (compute capability $(CARD), driver $(DRIVER)), so vlfoil will use the CPU."
endif
	@echo "Installing vlfoil with torch for $(TORCH) and faiss-$(FAISS) into .venv. The first time takes a few minutes."
	@if [ ! -e $@ ] && ls .venv/.installed-* >/dev/null 2>&1; then \
		$(BIN)/python -m pip uninstall --quiet --yes torch faiss-cpu faiss-gpu && rm .venv/.installed-*; fi
ifeq ($(SYSTEM) $(filter cu130,$(TORCH)),Linux )
	$(PIP_INSTALL) --no-deps $(TORCH_BUILD) 2>/dev/null || $(PIP_INSTALL) --no-deps $(TORCH_BUILD) --index-url $(TORCH_INDEX)
endif
	$(PIP_INSTALL) --editable '.[$(FAISS)]'
	@$(BIN)/python -m compileall -q api $(SOURCE_FOLDERS)
	@touch $@

$(INSTALLED)+%: $(INSTALLED)
	$(PIP_INSTALL) --editable '.[$(FAISS),$*]'
	@touch $@
