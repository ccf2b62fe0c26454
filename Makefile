export CGO_ENABLED := 0
export PATH := $(CURDIR)/.tools/bin:$(PATH)

# Browsers compete for cores, so the test packages run one at a time.
GO_TEST := go test -p 1 -count 1 -timeout 60m

.PHONY: build demo test test-gitea test-grid soak bench lint cross docs dist extension-zip

build:
	go build -o bin/webhelm ./cmd/webhelm

demo: build
	@scripts/setup browser
	go run ./examples/demo bin/webhelm

test:
	@scripts/setup test
	$(GO_TEST) ./...

test-gitea:
	@scripts/setup test gitea
	$(GO_TEST) -tags gitea -run Gitea ./e2e/apps

test-grid:
	@scripts/setup test grid
	$(GO_TEST) -tags grid ./e2e/grid

soak:
	@scripts/setup test
	$(GO_TEST) -tags soak -run Soak -v ./e2e

bench: build
	@scripts/setup test
	python3 bench/speed.py bin/webhelm
	$(GO_TEST) -run '^$$' -bench . -benchtime 21x ./e2e

lint:
	@scripts/setup lint
	go vet -tags gitea,grid,soak ./...
	golangci-lint run --build-tags gitea,grid,soak ./...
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
