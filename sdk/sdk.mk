# docs/sdks.md describes these targets.

OAPI_CODEGEN_VERSION := v2.9.0
OAPI_CODEGEN := .cache/oapi-codegen-$(OAPI_CODEGEN_VERSION)/oapi-codegen
# Under .cache, where Go's tools do not look.
SDK_VENV := $(CURDIR)/.cache/sdk-venv
SDK_TOOLS := $(OAPI_CODEGEN) .cache/sdk-venv/installed sdk/typescript/node_modules/.package-lock.json
SDK_PATH := PATH="$(SDK_VENV)/bin:$(CURDIR)/$(dir $(OAPI_CODEGEN)):$$PATH"

.PHONY: sdk check-sdk lint-sdk test-sdk

sdk: $(SDK_TOOLS)
	$(SDK_PATH) sdk/generator/run write

check-sdk: $(SDK_TOOLS)
	$(SDK_PATH) sdk/generator/run check

lint-sdk: $(SDK_TOOLS) $(GOLANGCI_LINT)
	cd sdk/go && go vet . && "$(CURDIR)/$(GOLANGCI_LINT)" run
	cd sdk/typescript && npm run --silent lint
	export $(SDK_PATH) && cd sdk/python && ruff check . ../generator && ruff format --check . ../generator && mypy

test-sdk: $(SDK_TOOLS) build
	@scripts/need postgres gcc
	$(SDK_PATH) deploy/with-server ./hotboard sdk/test-packages

$(OAPI_CODEGEN):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@$(OAPI_CODEGEN_VERSION)

.cache/sdk-venv/installed: sdk/python/requirements-dev.txt
	@scripts/need python3
	python3 -m venv --clear "$(SDK_VENV)"
	"$(SDK_VENV)/bin/pip" install --quiet --requirement $<
	touch $@

sdk/typescript/node_modules/.package-lock.json: sdk/typescript/package-lock.json
	@scripts/need node npm
	cd sdk/typescript && npm ci

CI_TARGETS += check-sdk lint-sdk test-sdk
