# A thin front for Meson.
PREFIX ?= /usr/local
VERSION = $(shell sed -n "1s/[^:]*: '\([^']*\)'.*/\1/p" meson.build)
C_FILES = $(shell find src tests tools bench -name '*.[ch]')
SCRIPTS = .ci/run tools/need-packages tools/make-deb tools/make-static tests/installed tests/other-builds \
	bench/recording-cost bench/record-stacks bench/record-everything tests/guest/boot \
	tests/guest/hold-events tests/guest/latency-tracers \
	tests/guest/record-incidents tests/guest/recordings tests/guest/scenarios examples/fleet/run-local
PAGE_CODE = src tests bench eslint.config.js
TYPED_PYTHON = $(wildcard tools/*.py bench/*.py examples/fleet/*.py)

.PHONY: all sanitized demo test test-guest fuzz page-tools lint format bench bench-scale bench-record \
	fleet static install dist deb clean

all: build/build.ninja
	@ninja -C build

build/build.ninja:
	@tools/need-packages build
	meson setup build -Db_lto=true -Db_pie=true -Db_staticpic=false

sanitized: build-sanitize/build.ninja
	@ninja -C build-sanitize

build-sanitize/build.ninja:
	meson setup build-sanitize -Db_sanitize=address,undefined -Doptimization=1 \
		-Dunit_tests=true -Dwerror=true

# Its char is unsigned, as on ARM64.
build-threads/build.ninja:
	meson setup build-threads -Db_sanitize=thread -Doptimization=1 -Ddebug=false -Dc_args=-funsigned-char

demo:
	@tools/need-packages build
	@echo 'Building whylate, which takes about a minute.'
	@log=$$($(MAKE) --no-print-directory all 2>&1) || { echo "$$log"; exit 1; }
	@echo; echo '$$ build/whylate examples/mutex-disk.dat'
	@build/whylate examples/mutex-disk.dat

test:
	@tools/need-packages build test
	@$(MAKE) --no-print-directory all sanitized build-threads/build.ninja
	@ninja -C build-threads whylate
	@python3 tests/run.py build build-sanitize --threads build-threads

test-guest:
	@tools/make-static x86_64
	@python3 tests/guest/run.py build/whylate-x86_64

# FUZZ names targets, such as "perf ctf"; otherwise all of them run.
FUZZ_SECONDS ?= 600
fuzz: build-fuzz/build.ninja
	@ninja -C build-fuzz fuzzer
	@python3 tests/fuzz/run.py build-fuzz $(FUZZ_SECONDS) $(FUZZ)

# Clang's pointer check objects to adding 0 to an empty array's NULL.
FUZZ_FLAGS = -fsanitize=fuzzer-no-link -fno-sanitize-recover=all -fno-sanitize=pointer-overflow
build-fuzz/build.ninja:
	@tools/need-packages build test fuzz
	CC=clang meson setup build-fuzz -Dfuzzer=true -Db_sanitize=address,undefined -Db_lundef=false \
		-Doptimization=1 -Dc_args='$(FUZZ_FLAGS)'

# The checker and linter of the page, and what drives its tests.
page-tools: viewer/node_modules/.package-lock.json
	@tools/need-packages page

viewer/node_modules/.package-lock.json: viewer/package-lock.json
	@tools/need-packages page
	cd viewer && npm ci --no-audit --no-fund --ignore-scripts

# clang-tidy gets one file at a time, as its check of va_list carries state from one to the next.
# The depth is a third of the default, which would take up a third of the time that CI has.
ANALYZER_DEPTH = $(addprefix --extra-arg=,-Xclang -analyzer-config -Xclang max-nodes=75000)
lint: page-tools
	@tools/need-packages build test lint
	@$(MAKE) --no-print-directory build-sanitize/build.ninja
	@clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | \
		xargs -P "$$(nproc)" -n 1 clang-tidy --quiet -p build-sanitize $(ANALYZER_DEPTH)
	shellcheck $(SCRIPTS)
	flake8
	mypy --cache-dir build-sanitize/mypy $(TYPED_PYTHON)
	python3 tools/check_includes.py
	cd viewer && npx tsc && npx eslint . && npx prettier --check --log-level warn $(PAGE_CODE)

format: page-tools
	@clang-format -i $(C_FILES)
	@cd viewer && npx prettier --write --log-level warn $(PAGE_CODE)

bench: page-tools
	@tools/need-packages build peers bench
	@$(MAKE) --no-print-directory all
	@python3 bench/bench.py build/whylate

bench-scale:
	@tools/need-packages build peers bench
	@$(MAKE) --no-print-directory all
	@python3 bench/scale.py build/whylate

bench-record: all
	@tests/guest/boot linux-image-amd64 bench/recording-cost build/guest/cost build/whylate /usr/bin/perf

# Not in CI, as it installs about 2 GB of Spark and DuckDB.
fleet: all
	@examples/fleet/run-local build/whylate

MACHINES ?= x86_64 aarch64
static:
	@for machine in $(MACHINES); do tools/make-static $$machine || exit 1; done

install: build/build.ninja
	meson configure build --prefix '$(abspath $(PREFIX))'
	DESTDIR='$(abspath $(DESTDIR))' meson install -C build

# Of what is committed.
dist:
	@mkdir -p build
	git archive --prefix=whylate-$(VERSION)/ -o build/whylate-$(VERSION).tar.gz HEAD

deb:
	@tools/need-packages build deb
	@$(MAKE) --no-print-directory install PREFIX=/usr DESTDIR=build/deb
	@tools/make-deb build/deb $(VERSION)

clean:
	rm -rf build build-*
