PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
export DVC_NO_ANALYTICS := 1

.PHONY: run test lint

run: .venv/installed
	.venv/bin/dvc repro
	@printf '%s\n' '' 'The classifier is in output/classifier, and its report is output/report.html. Next:' \
		'  source .venv/bin/activate' \
		'  seqcnn explain output/classifier "A slow start. But what an ending!"' \
		'  seqcnn predict output/classifier FILE.csv' \
		'  seqcnn init ~/my-classifier --train MY_FILE.csv'

test: lint .venv/browser
	.venv/bin/pytest --numprocesses=auto --dist=loadfile

# mypy cannot follow setuptools' mapping of three folders into one package, so links show it.
lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	rm -rf build/types && mkdir -p build/types/seqcnn
	ln -s "$(CURDIR)"/app/*.py "$(CURDIR)/model" "$(CURDIR)/pipeline" build/types/seqcnn
	.venv/bin/mypy --package seqcnn

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	.venv/bin/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

# The tests drive the Chromium on PATH, or else Playwright's own.
.venv/browser: .venv/installed-dev
	command -v chromium || .venv/bin/playwright install chromium
	touch $@
