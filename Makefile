# Thin entry points: CMake builds, and scripts/ does the rest.
# ARGS reaches the tool behind check, bench and fuzz: make bench ARGS=matmul

.PHONY: all demo check check-sanitized lint format bench gpu-bundle fuzz \
  fuzz-directives fuzz-lanes fuzz-parsers fuzz-csmith scaling clean
.NOTPARALLEL:

all:
	@scripts/install.sh build
	@test -f build/build.ninja || cmake --preset default
	@cmake --build --preset default

demo: all
	@scripts/demo.sh

check: all
	@scripts/install.sh check
	@cmake --build --preset default --target nu-fuzz-parsers
	@scripts/install-numpy.sh build
	@scripts/install-pocl.sh build/pocl || echo "No PoCL: skipping the OpenCL tests"
	@/usr/lib/llvm-22/bin/lit -sv --show-unsupported build/test $(ARGS)

check-sanitized:
	@scripts/install.sh build && scripts/install.sh check
	@cmake --preset sanitize
	@cmake --build --preset sanitize
	@scripts/install-numpy.sh build-sanitize
	@scripts/install-pocl.sh build-sanitize/pocl
	@/usr/lib/llvm-22/bin/lit -sv --show-unsupported build-sanitize/test $(ARGS)

# clang-tidy reads the generated and the precompiled headers.
lint: all
	@scripts/lint.sh check

format:
	@scripts/lint.sh format

bench: all
	@scripts/install.sh bench
	@benchmarks/run.py $(ARGS)

gpu-bundle: all
	@benchmarks/devices/bundle.py build/gpu-bundle $(ARGS)

fuzz: all
	@test/Fuzz/fuzz.py $(ARGS)

fuzz-directives: all
	@test/Fuzz/directives.py $(ARGS)

fuzz-lanes: all
	@test/Fuzz/lanes.py $(ARGS)

fuzz-parsers: all
	@scripts/install.sh fuzz
	@cmake --build --preset default --target nu-fuzz-parsers
	@test/Fuzz/parsers.py $(ARGS)

fuzz-csmith: all
	@scripts/install.sh fuzz
	@test/Fuzz/csmith.py $(ARGS)

scaling: all
	@test/Fuzz/scaling.py $(ARGS)

clean:
	rm -rf build build-sanitize
