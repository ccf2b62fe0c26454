export CGO_ENABLED := 0
export PATH := $(CURDIR)/.tools/bin:$(PATH)
# Its cache holds absolute paths, so one that checkouts share reports on files of another.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache

# A package in e2e/ runs its own tests side by side, which keeps two cores busy. Beside a second one, pages starve.
# `make lint` does the vetting.
GO_TEST := go test -p 2 -count 1 -vet off -timeout 60m
UNIT = $(shell go list ./... | grep -v '/e2e')
JS_TESTS = $(shell find host/internal/page -name '*.test.js')
TAGS := apps,busy,gitea,grid,soak,record,release,wine

.PHONY: build demo test test-quick test-js test-race test-gitea test-apps test-grid test-release test-windows record-release soak bench lint cross docs dist extension-zip

build:
	go build -o bin/webhelm ./cmd/webhelm

demo: build
	@scripts/setup browser
	go run ./examples/demo bin/webhelm

test: test-js
	@scripts/setup test widgets
	$(GO_TEST) $(UNIT)
	$(GO_TEST) -p 1 ./e2e/...

test-quick: test-js
	go test $(UNIT)
	$(GO_TEST) ./e2e -run '^Test(Click|Fill|Navigation|Snapshot)$$/headless|^Test(TheGuard|TheDaemonIsKilled)$$'

test-js:
	@scripts/setup test
	$(if $(JS_TESTS),node --test $(JS_TESTS))

# The race detector needs cgo. Under it, e2e/rig builds the binary with it too.
# The pipeline engine's tests are left out: they run in QuickJS, which the detector slows to many minutes.
test-race: export CGO_ENABLED := 1
test-race:
	@scripts/setup test race
	$(GO_TEST) -race -tags busy ./e2e/race $(filter-out %/internal/pipeline,$(UNIT))

test-gitea:
	@scripts/setup test gitea
	$(GO_TEST) -tags gitea -run Gitea ./e2e/apps

test-apps:
	@scripts/setup test apps
	$(GO_TEST) -tags apps -run 'Unwatched|Gated|ByHand' -v ./e2e/apps

test-grid:
	@scripts/setup test grid
	$(GO_TEST) -tags grid ./e2e/grid

# Every test in every mode, earlier releases, the archives, and Wine.
test-release:
	@scripts/setup test widgets gitea
	$(GO_TEST) -tags release,gitea -p 1 ./e2e/...
	$(MAKE) test-windows

test-windows:
	@scripts/setup test windows
	$(GO_TEST) -tags wine ./e2e/windows

record-release:
	@scripts/setup test
	COMMIT=$(COMMIT) $(GO_TEST) -tags record -run 'TestRecord$$' ./e2e/promises

soak:
	@scripts/setup test
	$(GO_TEST) -tags soak -run Soak -v ./e2e

# With the tag, Chromium runs with no flags from the tests.
bench: build
	@scripts/setup test
	python3 bench/speed.py bin/webhelm
	python3 bench/rows.py bin/webhelm
	$(GO_TEST) -tags release -run '^$$' -bench . -benchtime 21x -p 1 ./e2e ./e2e/writes

lint:
	@scripts/setup lint
	go vet -tags $(TAGS) ./...
	golangci-lint run --build-tags $(TAGS) ./...
	npx biome ci --error-on-warnings .
	npx tsc -p tsconfig.json
	ruff check .
	ruff format --check .
	mypy --strict bench host examples

cross:
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/webhelm
	GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/webhelm

docs:
	go test ./host ./host/internal/pipeline/nodes -run 'Current' -update

dist:
	go run ./internal/release

extension-zip:
	go run ./internal/release -only extension
