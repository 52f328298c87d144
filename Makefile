.PHONY: build bridge dist generate test lint tools interop soak fuzz bench

# One set of flags, so that builds, tests and the binaries that tests start share a build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(GOFLAGS) -trimpath

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST ?= dist
FUZZTIME ?= 10s
BUILD = go build -buildvcs=false -ldflags '-X github.com/spile-hq/spile/server.release=$(VERSION)'
SHA256 = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

build:
	$(BUILD) -o bin/spile ./cmd/spile

# One archive for each platform, and their checksums.
dist:
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name="spile-$(VERSION)-$$os-$$arch"; \
		rm -rf "$(DIST)/$$name"; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o "$(DIST)/$$name/spile" ./cmd/spile; \
		cp -R README.md CHANGELOG.md docs deploy "$(DIST)/$$name"; \
		tar -C "$(DIST)" --exclude .env -czf "$(DIST)/$$name.tar.gz" "$$name"; \
		rm -r "$(DIST)/$$name"; \
	done
	cd "$(DIST)" && $(SHA256) spile-$(VERSION)-*.tar.gz >SHA256SUMS

# The bridge to SAP's SDK needs cgo, gorfc and the SDK, so no other target touches its module.
bridge:
	cd cmd/spile-nwrfc && go mod tidy && CGO_ENABLED=1 go build -trimpath -o ../../bin/spile-nwrfc .

generate:
	go tool templ generate -path views
	go test ./cmd/spile -run 'Test(OpenAPI|Reference)IsCurrent' -update-openapi -update-reference

test:
	go test ./...

lint: tools
	go vet -tags interop,killpoints,bench,soak ./...
	.tools/bin/golangci-lint run
	test -z "$$(gofmt -l cmd/spile-nwrfc)"
	.tools/python/bin/ruff check server

# Pinned outside programs, in the ignored folder .tools.
tools:
	.ci/tools

interop: tools
	go test -tags interop -count=1 -timeout 35m ./server/interop/...

soak: tools
	go test -tags interop,soak -count=1 -timeout 3h -run Soak -v ./server/interop/...

# Go fuzzes one target at a time. It keeps an input that fails in the package's testdata.
fuzz:
	failed=; for found in $$(grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' api cmd server | sed 's/:func /:/' | sort); do \
		echo "$$found"; \
		go test -run '^$$' -fuzz "^$${found#*:}\$$" -fuzztime $(FUZZTIME) "./$${found%/*}" || failed="$$failed $$found"; \
	done; test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }

# BENCH_SCALE=0.01 makes every size a hundredth, and then judges no target.
bench: tools
	rm -f bin/bench.md
	go test -tags bench -count=1 -timeout 1h -p 1 -v ./server/bench/...; status=$$?; cat bin/bench.md; exit $$status
