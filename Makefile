# docs/development.md describes these targets.

GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .cache/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

# What make test runs, for example: make test PACKAGES=./app TESTFLAGS='-run Crash -v'
PACKAGES ?= ./...
TESTFLAGS ?=

# Where scripts/need puts programs for an ordinary user.
export PATH := $(HOME)/.local/lib/hotboard/bin:$(PATH)

.PHONY: build run tools test test-short servers lint openapi check-openapi check-tidy ci-extra

build:
	go build -o hotboard .

run: build
	@[ -n "$$HOTBOARD_DATABASE_URL" ] || scripts/need postgres
	./hotboard serve

tools:
	@scripts/need postgres redis-server java mvn kcat gcc chromium

test: tools
	go run ./platform/testenv/withservers go test -race -count=1 -timeout=30m $(TESTFLAGS) $(PACKAGES)

test-short:
	@scripts/need postgres
	go test -short $(TESTFLAGS) $(PACKAGES)

servers: tools
	@go run ./platform/testenv/withservers

lint: $(GOLANGCI_LINT)
	go vet $(PACKAGES)
	$(GOLANGCI_LINT) run $(PACKAGES)

# Built apart, so that its dependencies stay out of go.mod.
$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# Through a second file, so that a failed build does not empty the document.
openapi:
	@mkdir -p .cache
	go run . openapi > .cache/openapi.json
	mv .cache/openapi.json docs/openapi.json

check-openapi:
	go run . openapi | diff -u docs/openapi.json - || { echo 'docs/openapi.json is out of date: run make openapi' >&2; exit 1; }

check-tidy:
	go mod tidy -diff

# A folder brings its own targets in a .mk file, and joins CI with CI_TARGETS += target.
CI_TARGETS :=
include $(wildcard */*.mk)

ci-extra: $(CI_TARGETS)
