# docs/deploy.md describes these targets.

DIST_VERSION ?= $(shell git describe --tags --always --dirty)
DIST_PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
COMPOSE_GO_VERSION := v2.16.2

.PHONY: dist test-install check-compose

dist:
	deploy/dist dist "$(DIST_VERSION)" $(DIST_PLATFORMS)

test-install:
	@scripts/need postgres curl jq
	deploy/test-install

# With the parser of Docker Compose, which needs no Docker.
check-compose: .cache/compose-go-$(COMPOSE_GO_VERSION)/cmd
	@scripts/need jq
	$< -no-interpolation -format json compose.yaml | jq --exit-status --from-file deploy/compose.jq

.cache/compose-go-$(COMPOSE_GO_VERSION)/cmd:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/compose-spec/compose-go/v2/cmd@$(COMPOSE_GO_VERSION)

CI_TARGETS += check-compose test-install
