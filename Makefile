# The Pythons to try, in order, and where to install.
PYTHON ?= python3.14 python3.15 python3
VENV ?= .venv

export PATH := $(abspath $(VENV))/bin:$(PATH)
export DVC_NO_ANALYTICS := 1
# Nothing is compiled: the one package without a wheel, which DVC needs, is plain Python.
# Where Python may not cache bytecode, uv does, or each command would take ten seconds to start.
INSTALL := $(VENV)/bin/uv pip install --python $(VENV) --constraint constraints.txt \
	--only-binary :all: --no-binary antlr4-python3-runtime \
	$(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode)

.PHONY: run test lint params install constraints

run: install
	$(VENV)/bin/dvc repro
	@printf '%s\n' '' 'The classifier is in output/classifier, and its report is output/report.html. Next:' \
		'  source $(VENV)/bin/activate' \
		'  seqcnn explain output/classifier "A slow start. But what an ending!"' \
		'  seqcnn predict output/classifier FILE.csv' \
		'  seqcnn init ~/my-classifier --train MY_FILE.csv'

test: lint $(VENV)/browser
	$(VENV)/bin/pytest --numprocesses=auto --dist=loadfile -rs

lint: $(VENV)/installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-logo

# Writes params.yaml and the tables of docs/params.md from the params' own descriptions.
params: install
	$(VENV)/bin/python docs/make_params.py

install: $(VENV)/installed

# Pins the latest releases that fit together. Raise the bounds in pyproject.toml to match.
constraints: | $(VENV)/bin/uv
	$(VENV)/bin/uv pip compile pyproject.toml --extra dev --upgrade --python-version 3.14 --quiet \
		--no-annotate --custom-compile-command 'make constraints' --output-file constraints.txt

# In this folder pyenv offers only the version in .python-version, so each is also tried from /.
$(VENV)/bin/uv:
	@for name in $(PYTHON); do for place in . /; do \
		(cd $$place && $$name -c 'import sys; assert sys.version_info >= (3, 14)') 2> /dev/null \
			&& { cd $$place && exec $$name -m venv "$(abspath $(VENV))"; }; \
	done; done; \
	echo 'seqcnn needs Python 3.14 or later. Install it, or name it: make PYTHON=/path/to/python' >&2; exit 1
	$(VENV)/bin/python -m pip install --quiet --constraint constraints.txt uv

$(VENV)/installed: pyproject.toml constraints.txt | $(VENV)/bin/uv
	$(INSTALL) --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(INSTALL) --editable '.[dev]'
	touch $@

# The tests drive the Chromium on PATH, or else Playwright's own.
$(VENV)/browser: $(VENV)/installed-dev
	command -v chromium || $(VENV)/bin/playwright install chromium
	touch $@
