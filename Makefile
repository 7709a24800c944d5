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

# $(call build,FOLDER,CMAKE OPTIONS,TARGETS)
build = cmake -B $(1) --log-level=WARNING $(2) && \
	cmake --build $(1) -j $(JOBS) $(if $(3),--target $(3))
ctest = cd $(1) && ctest --output-on-failure -j $(JOBS)
pytest = LAKAR=$(abspath $(1))/lakar $(VENV)/bin/python -m pytest -q

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: all install deb demo test test-sanitized test-threads test-portable test-pages test-spark \
	test-packages fuzz lint format bench clean tools

all:
	@$(NEED) $(BUILD_PACKAGES)
	$(call build,$(BUILD),$(CMAKE_OPTIONS))

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

deb: all
	@$(NEED) dpkg-dev file
	cd $(BUILD) && cpack -G DEB

demo: all
	$(call build,$(BUILD),,generate)
	examples/demo.sh $(BUILD)

tools:
	@$(NEED) $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	$(VENV)/bin/pip install -q -r tests/requirements.txt

test: tools
	$(call build,$(BUILD),-DLAKAR_TESTS=ON $(CMAKE_OPTIONS))
	$(call ctest,$(BUILD))
	$(VENV)/bin/pip install -q --force-reinstall .
	$(call pytest,$(BUILD)) tests/cli tests/format tests/python tests/docs

clean:
	rm -rf $(BUILD) build-*
