# make lint [FILES="..."]: the linters on all code, and the type checks on the source.
FILES ?= $(shell find .ci cuda docs man scripts src tests -type f -not -path '*/__pycache__/*')
files = $(filter $1,$(FILES))
checks_bin = $$(dirname "$$(scripts/environment.sh checks)")

.PHONY: lint lint-format lint-tidy lint-shell lint-python lint-man format
lint: lint-format lint-tidy lint-shell lint-python lint-man

lint-format:
	$(if $(call files,%.c %.h %.inc %.cu %.cuh %.cc),clang-format --dry-run --Werror $(call files,%.c %.h %.inc %.cu %.cuh %.cc))
lint-tidy: $(addprefix tidy/,$(filter-out $(OTHER_ISA_FILES),$(call files,%.c)))
# How far the analyser follows each function. Clang's own 225000 takes several times as long.
ANALYZER_NODES ?= 15000
tidy/%:
	@clang-tidy --quiet $* -- -std=c11 $(ALL_CPPFLAGS) $(TIDY_FLAGS) -fno-caret-diagnostics $(call isa_flags,$*) \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)
lint-shell:
	$(if $(call files,%.sh %.bash %.bats .ci/run),shellcheck --external-sources --source-path=tests $(call files,%.sh %.bash %.bats .ci/run))
lint-python:
	$(if $(call files,%.py),$(checks_bin)/ruff check --quiet --config scripts/pyproject.toml $(call files,%.py))
	$(if $(call files,%.py),$(checks_bin)/ruff format --check --quiet --config scripts/pyproject.toml $(call files,%.py))
	$(if $(call files,scripts/%.py),MYPYPATH=scripts $(checks_bin)/mypy --config-file scripts/pyproject.toml $(call files,scripts/%.py))
lint-man:
	$(if $(call files,man/%),mandoc -Tlint -Wwarning $(call files,man/%))

format:
	$(if $(call files,%.c %.h %.inc %.cu %.cuh %.cc),clang-format -i $(call files,%.c %.h %.inc %.cu %.cuh %.cc))
	$(if $(call files,%.py),$(checks_bin)/ruff check --quiet --fix-only --config scripts/pyproject.toml $(call files,%.py))
	$(if $(call files,%.py),$(checks_bin)/ruff format --quiet --config scripts/pyproject.toml $(call files,%.py))
