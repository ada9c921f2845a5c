# make             install into .venv, then run the workflow on all cores
# make test        run all tests
# make test-unit   run those that start no workflow: under a minute
# make dashboard   show the runs in MLflow's UI
# make reference   run on USPS, and copy the outcome to results/reference/
# make reference-full   the same for config/full.yaml, to results/reference/full/
# make benchmark   measure time and memory
# make install     only install
#
# ARGS goes to the command, as in: make ARGS="--configfile quick"

PYTHON ?= python3
# Unlike a venv's scripts and its editable install, these two still work after the folder moves.
PY := .venv/bin/python
export PYTHONPATH := $(CURDIR)/src

.PHONY: run test test-unit dashboard reference reference-full benchmark install

run: install
	@$(PY) -P -m usps_srm.cli.first_run $(ARGS)

test: install
	$(PY) -m pytest --numprocesses 2 --dist loadfile $(ARGS)

test-unit: install
	$(PY) -m pytest --numprocesses 2 --dist loadfile -m "not slow" $(ARGS)

dashboard: install
	@$(PY) -m usps_srm dashboard $(ARGS)

reference: install
	$(PY) -m usps_srm run --cores all
	$(PY) -m usps_srm.cli.reference

reference-full: install
	$(PY) -m usps_srm run --cores all --configfile full
	$(PY) -m usps_srm.cli.reference full

benchmark: install
	$(PY) benchmarks/run.py $(ARGS)

# .venv keeps a copy of the pins that it was made from: time stamps do not survive copying.
install:
	@test -x $(PY) && cmp -s pyproject.toml .venv/pyproject.toml || { set -e; \
	  $(PY) -I src/usps_srm/cli/platforms.py 2>/dev/null && $(PY) -m pip --version >/dev/null 2>&1 || { \
	    $(PYTHON) -I src/usps_srm/cli/platforms.py; $(PYTHON) -m venv --clear .venv; }; \
	  echo "Installing into .venv. With torch's CUDA build, that is a download of about 3 GB."; \
	  $(PY) -m pip install --quiet --disable-pip-version-check --editable '.[dev]'; \
	  cp pyproject.toml .venv/pyproject.toml; }
