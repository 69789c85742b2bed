PYTHON ?= python3
ROS ?= kilted
INPUT ?=
BIN := .venv/bin
# The `pepper` extra, where libqi has wheels.
QI := qi; python_version < "3.13" and platform_machine == "x86_64"

# A sourced ROS installation must not mix with the wheels.
unexport PYTHONPATH LD_LIBRARY_PATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH RMW_IMPLEMENTATION
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: env demo test lint

env: .venv/.package

demo: env
	$(BIN)/gaze-ros demo $(if $(INPUT),--input "$$INPUT")

test: env .venv/.development
	$(BIN)/pytest

lint: env .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.ros: tools/install_system.sh tools/install_ros.sh $(wildcard tools/interfaces/*/*/*)
	tools/install_system.sh $(PYTHON)
	$(PYTHON) -m venv .venv
	touch .venv/COLCON_IGNORE
	tools/install_ros.sh .venv $(ROS)
	touch $@

.venv/.package: .venv/.ros setup.py
	$(BIN)/pip install --quiet --editable '.[demo,realsense,sim]' '$(QI)'
	touch $@

.venv/.development: .venv/.package requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@
