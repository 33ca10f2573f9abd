# go run ./bench -h lists the flags, for example: make bench BENCHFLAGS='-run topic -rounds 5'
BENCHFLAGS ?=

.PHONY: bench bench-wide bench-soak bench-tiny

bench: tools
	go run ./bench $(BENCHFLAGS)

# Every operation, on a small and a large site, for every shape of traffic.
bench-wide: tools
	for articles in 1000 1000000; do for shape in zipf uniform viral likes channels untimed; do \
		go run ./bench -run wide -rounds 1 -articles $$articles -shape $$shape $(BENCHFLAGS) || exit; \
	done; done

bench-soak: tools
	go run ./bench -run soak -rounds 1 $(BENCHFLAGS)

# Too small to measure anything: it keeps the benchmark working and its contenders counting right.
bench-tiny: tools
	go run ./bench -rounds 1 -articles 200 -readers 500 -events 5000 -streams 20 -duration 200ms -soak 1s -timeout 5m -run all $(BENCHFLAGS)

CI_TARGETS += bench-tiny
