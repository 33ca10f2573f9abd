# The long run of app/chaos; make test includes a short one. For another: make chaos SEED=7
SEED ?= 1

.PHONY: chaos

# Run from its folder, go test shows the progress as it goes, and the servers' logs only on a failure.
chaos: tools
	cd app/chaos && go test -run TestFaultsLoseAndDoubleNothing -timeout=40m -chaos -seed=$(SEED)
