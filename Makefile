# The front door; CMake does the building. Each target first installs the Debian packages that it
# lacks. To install them yourself, pass NEED=true.
PREFIX ?= /usr/local
BUILD ?= build
VENV ?= $(BUILD)/venv
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
NEED ?= scripts/install-packages.sh

BUILD_PACKAGES = build-essential cmake pkg-config libxxhash-dev libisal-dev libarchive-dev \
	libzstd-dev liblzma-dev libbz2-dev liblz4-dev zlib1g-dev libsimdjson-dev libpcre2-dev
TEST_PACKAGES = libcmocka-dev python3-dev python3-venv git tzdata zstd xz-utils bzip2 lz4 file
CLANG_PACKAGES = clang libclang-rt-dev
C_SOURCES = $(shell git ls-files '*.c' '*.h' '*.cpp' '*.hpp')
FUZZ_SECONDS ?= 10

# $(call build,FOLDER,CMAKE OPTIONS,TARGETS)
build = cmake -B $(1) --log-level=WARNING $(CMAKE_OPTIONS) $(2) && \
	cmake --build $(1) -j $(JOBS) $(if $(3),--target $(3))
ctest = cd $(1) && ctest --output-on-failure -j $(JOBS)
pytest = LAKAR=$(abspath $(1))/lakar $(VENV)/bin/python -m pytest -q
# $(call sanitized_pytest,FOLDER,RUNTIME): Python itself is not instrumented, so the sanitizer's
# runtime is preloaded. Capturing only sys.stderr lets a report out when the process dies.
sanitized_pytest = install -D -t $(1)/site/lakar python/lakar/*.* $(1)/python/_core.*.so && \
	LD_PRELOAD=$(2) PYTHONPATH=$(abspath $(1))/site PYTHONMALLOC=malloc \
	$(call pytest,$(1)) --capture=sys
pip_install = $(VENV)/bin/pip install -q

CLANG = -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
CHECKED = $(CLANG) -DCMAKE_BUILD_TYPE=RelWithDebInfo
EXTENSION = -DLAKAR_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python
ASAN_RUNTIME = $$(clang -print-file-name=libclang_rt.asan-$$(uname -m).so)
# Clang 14's TSan runtime crashes when it is preloaded, so for TSan the extension is built by GCC.
GCC_TSAN = -DCMAKE_C_COMPILER=gcc -DCMAKE_BUILD_TYPE=RelWithDebInfo -DLAKAR_SANITIZE=thread
TSAN_RUNTIME = $$(gcc -print-file-name=libtsan.so)
AARCH64 = -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
	-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DXXHASH_INCLUDE_DIR=$(abspath build-aarch64/xxhash)

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: all install deb demo bench clean test-tools python-package test test-sanitized \
	test-threads test-portable test-pages test-spark test-packages test-scale fuzz lint format \
	test-simdjson bench-against

all:
	@$(NEED) $(BUILD_PACKAGES)
	$(call build,$(BUILD))

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

deb: all
	@$(NEED) dpkg-dev file
	cd $(BUILD) && cpack -G DEB

demo: all
	examples/demo.sh $(BUILD)

# For example: make bench BENCH="--quick top"
bench: all python-package
	@$(NEED) libbloom-dev time default-jre-headless
	$(pip_install) -r bench/requirements.txt -r tests/spark/requirements.txt
	LAKAR=$(abspath $(BUILD))/lakar $(VENV)/bin/python bench/run.py $(BENCH)

# For example: make bench-against COMMIT=HEAD~3 BENCH="--quick save"
bench-against: COMMIT ?= HEAD
bench-against: all python-package
	@$(NEED) time
	LAKAR=$(abspath $(BUILD))/lakar $(VENV)/bin/python bench/against.py $(COMMIT) $(BENCH)

clean:
	rm -rf $(BUILD) build-*

test-tools:
	@$(NEED) $(BUILD_PACKAGES) $(TEST_PACKAGES)
	test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	$(pip_install) -r tests/requirements.txt

python-package: test-tools
	$(pip_install) --force-reinstall .

test: python-package
	$(call build,$(BUILD),-DLAKAR_TESTS=ON)
	$(call ctest,$(BUILD))
	$(call pytest,$(BUILD)) tests/cli tests/format tests/python tests/docs

test-sanitized: SANITIZE = address,undefined
test-sanitized: test-tools
	@$(NEED) $(CLANG_PACKAGES)
	$(call build,build-asan,$(CHECKED) $(EXTENSION) -DLAKAR_TESTS=ON -DLAKAR_SANITIZE=$(SANITIZE))
	$(call ctest,build-asan)
	ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 $(call pytest,build-asan) tests/cli
	export ASAN_OPTIONS=exitcode=99:detect_leaks=0; \
		$(call sanitized_pytest,build-asan,$(ASAN_RUNTIME)) tests/python -k 'not test_stubs'

test-threads: test-tools
	@$(NEED) $(CLANG_PACKAGES)
	$(call build,build-tsan,$(CHECKED) -DLAKAR_TESTS=ON -DLAKAR_SANITIZE=thread)
	$(call ctest,build-tsan) -R 'scan|thread'
	$(call pytest,build-tsan) tests/cli
	$(call build,build-tsan-python,$(GCC_TSAN) $(EXTENSION) -DLAKAR_COMMAND=OFF,_core)
	export TSAN_OPTIONS=halt_on_error=1; \
		$(call sanitized_pytest,build-tsan-python,$(TSAN_RUNTIME)) tests/python/test_threads.py

test-portable:
	@$(NEED) $(BUILD_PACKAGES) clang gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	$(call build,build-clang,$(CLANG) -DLAKAR_COMMAND=OFF,lakar_static)
	clang -Iinclude tests/golden/golden.c build-clang/liblakar.a -lm -o build-clang/golden
	build-clang/golden check tests/golden
	install -D -t build-aarch64/xxhash $$(pkg-config --variable=includedir libxxhash)/xxhash.h
	$(call build,build-aarch64,$(AARCH64) -DLAKAR_COMMAND=OFF,lakar_static)
	aarch64-linux-gnu-gcc -static -Iinclude tests/golden/golden.c build-aarch64/liblakar.a -lm \
		-o build-aarch64/golden
	qemu-aarch64 build-aarch64/golden check tests/golden

test-simdjson: test-tools
	scripts/check-simdjson.sh $(VENV) $(BUILD)

test-pages: all test-tools
	@$(NEED) chromium fonts-dejavu-core
	$(pip_install) -r tests/pages/requirements.txt
	$(call pytest,$(BUILD)) tests/pages

test-spark: all python-package
	@$(NEED) default-jre-headless
	$(pip_install) -r tests/spark/requirements.txt
	$(call pytest,$(BUILD)) tests/spark

test-packages: deb test-tools
	@$(NEED) groff-base zsh fish
	$(call pytest,$(BUILD)) tests/packages

test-scale: all test-tools
	@$(NEED) time
	$(call pytest,$(BUILD)) -s tests/scale

fuzz: SANITIZE = address,undefined
fuzz:
	@$(NEED) $(BUILD_PACKAGES) $(CLANG_PACKAGES)
	$(call build,build-fuzz,$(CHECKED) -DLAKAR_FUZZ=ON -DLAKAR_SANITIZE=$(SANITIZE) \
		-DLAKAR_FUZZ_SECONDS=$(FUZZ_SECONDS),run_fuzz)

lint: all test-tools
	@$(NEED) shellcheck clang-format clang-tidy
	$(pip_install) -r bench/requirements.txt -r tests/spark/requirements.txt
	clang-format --dry-run --Werror $(C_SOURCES)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	shellcheck .ci/run $(shell git ls-files '*.sh')
	scripts/tidy.sh $(VENV) $(BUILD) $(JOBS)

format: test-tools
	@$(NEED) clang-format
	clang-format -i $(C_SOURCES)
	$(VENV)/bin/ruff format .
