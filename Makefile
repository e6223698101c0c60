PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/installed
SMOKE := tests/cli/test_read.py tests/system/test_watching.py tests/system/test_delivery.py tests/services/console/test_api.py \
	tests/services/notifier/test_channels.py tests/services/notifier/test_channel_services.py
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: help bench run demo test smoke lint chaos platform contract lock

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-8s %s\n", $$1, $$2}' Makefile

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv

$(READY): requirements-dev.txt pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(VENV) --compile-bytecode -r requirements-dev.txt -e .
	@touch $@

run: $(READY) ## Start every service on this machine
	@$(BIN)/python scripts/programs.py nats-server
	$(BIN)/pagewarden up $(ARGS)

demo: $(READY) ## Watch a loopback shop through a redesign and a fall in price
	@$(BIN)/python scripts/programs.py nats-server
	@$(BIN)/python scripts/demo.py

test: $(READY) ## Run the tests, on real servers and a real browser
	@$(BIN)/python scripts/programs.py nats-server mongod chromium helm prometheus promtool
	$(BIN)/pytest -n 3 --dist loadgroup $(ARGS)

smoke: $(READY) ## Run a short end-to-end set: reading, watching, the API, webhooks and channels
	@$(BIN)/python scripts/programs.py nats-server
	$(BIN)/pytest -n 3 --dist loadgroup $(SMOKE) $(ARGS)

lint: $(READY) ## Check style, types and the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: $(READY) ## Kill services, the bus and the database while prices cross their thresholds
	@$(BIN)/python scripts/programs.py nats-server mongod
	$(BIN)/python -m tests.chaos.run $(ARGS)

bench: $(READY) ## Measure speed and scale, beside changedetection.io: make bench VISITS=folder PAGES=folder
	@test -n "$(VISITS)$(PAGES)$(ARGS)" || { echo "Name saved visits, product pages or both: make bench VISITS=folder PAGES=folder"; exit 2; }
	@$(BIN)/python scripts/programs.py nats-server mongod chromium
	$(BIN)/python -m benchmarks.speed $(if $(VISITS),--visits "$(VISITS)") $(if $(PAGES),--pages "$(PAGES)") $(ARGS)

platform: $(READY) ## Run the slow tests of deploy/: a Kubernetes API server, a NATS cluster, Compose, the image's build
	@$(BIN)/python scripts/programs.py nats-server mongod helm etcd kube-apiserver docker-compose
	$(BIN)/pytest --timeout 900 tests/deploy/slow_*.py $(ARGS)

contract: $(READY) ## Write docs/contract again from the message types
	$(BIN)/python scripts/contract.py

lock: | $(BIN)/uv ## Pin the dependencies again
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt
