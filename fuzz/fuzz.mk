# make test runs only the seeds of the Go fuzz targets. make fuzz searches with each for FUZZTIME.
FUZZTIME ?= 20s
# For schemathesis, for example: make fuzz-api APIFLAGS='--max-examples 500'
APIFLAGS ?= --max-examples 20 --generation-deterministic

SCHEMATHESIS_VERSION := 4.32.5
SCHEMATHESIS := .cache/schemathesis-$(SCHEMATHESIS_VERSION)/bin/schemathesis

.PHONY: fuzz fuzz-api

fuzz:
	grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' app modules platform | while IFS=': ' read -r file _ target; do \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s || exit; \
	done

fuzz-api: build $(SCHEMATHESIS)
	@scripts/need postgres
	fuzz/api $(SCHEMATHESIS) $(APIFLAGS)

$(SCHEMATHESIS):
	@scripts/need python3
	python3 -m venv $(dir $(@D))
	$(@D)/pip install --quiet schemathesis==$(SCHEMATHESIS_VERSION)

CI_TARGETS += fuzz-api
