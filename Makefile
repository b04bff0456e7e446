# build, install, test and demo need only Go and make. .ci/run lists what the other targets need.

GO ?= go
KUSTOMIZE_VERSION := v5.8.2
VERSION ?= $(shell git describe --tags --dirty 2>/dev/null)
COMMIT ?= $(shell git rev-parse HEAD 2>/dev/null)

# kpt takes a name without a slash for one of its own catalog, so such an image is also tagged under localhost/.
IMAGE ?= kubeadmend:dev
# A docker client may be installed without an engine, so each is asked.
ENGINE ?= $(shell for engine in docker podman; do $$engine info >/dev/null 2>&1 && echo $$engine && break; done)
IMAGE_FLAGS ?=
# podman 4.3 does not set this itself, and would run the Go toolchain of the target's architecture.
BUILDPLATFORM ?= linux/$(subst x86_64,amd64,$(subst aarch64,arm64,$(shell uname -m)))
DIST_FLAGS ?=
E2E_FLAGS ?= ./...

CLI := github.com/kubeadmend/kubeadmend/internal/cli
BUILD_FLAGS = -trimpath -ldflags '-s -w -X $(CLI).version=$(VERSION) -X $(CLI).commit=$(COMMIT)'
TOOLS := .tools/$(KUSTOMIZE_VERSION)
KUSTOMIZE := $(TOOLS)/kustomize
WITH_TOOLS := PATH="$(CURDIR)/bin:$(CURDIR)/$(TOOLS):$$PATH"
DEMO := examples/flatcar-precommands

.PHONY: build install test race demo e2e bench lint image dist clean

build:
	CGO_ENABLED=0 $(GO) build $(BUILD_FLAGS) -o bin/kubeadmend .

install:
	CGO_ENABLED=0 $(GO) install $(BUILD_FLAGS) .

test:
	$(GO) test ./...

race:
	$(GO) test -race -timeout 30m ./...

demo: build $(KUSTOMIZE)
	@printf '\n# Before: kustomize build %s\n\n' $(DEMO)/input
	@$(KUSTOMIZE) build $(DEMO)/input
	@printf '\n# After: kustomize build --enable-alpha-plugins --enable-exec %s\n\n' $(DEMO)
	@$(WITH_TOOLS) $(KUSTOMIZE) build --enable-alpha-plugins --enable-exec $(DEMO)

# The packages start servers and containers, so they run one at a time.
e2e: build $(KUSTOMIZE)
	cd e2e && $(WITH_TOOLS) KUBEADMEND="$(CURDIR)/bin/kubeadmend" $(GO) test -count=1 -p 1 -timeout 60m $(E2E_FLAGS)

bench: build $(KUSTOMIZE)
	$(WITH_TOOLS) $(GO) run ./internal/tools/bench -binary bin/kubeadmend

lint:
	$(GO) vet ./...
	golangci-lint run ./...
	cd e2e && $(GO) vet ./...
	cd e2e && golangci-lint run ./...

image:
	$(or $(ENGINE),$(error neither docker nor podman has a working engine)) build --tag $(IMAGE) $(if $(findstring /,$(IMAGE)),,--tag localhost/$(IMAGE)) \
		--build-arg BUILDPLATFORM=$(BUILDPLATFORM) --build-arg VERSION=$(VERSION) --build-arg COMMIT=$(COMMIT) $(IMAGE_FLAGS) .

dist:
	VERSION=$(VERSION) COMMIT=$(COMMIT) goreleaser release --snapshot --clean $(DIST_FLAGS)

clean:
	rm -rf bin dist .tools

$(KUSTOMIZE):
	GOBIN="$(CURDIR)/$(TOOLS)" $(GO) install sigs.k8s.io/kustomize/kustomize/v5@$(KUSTOMIZE_VERSION)
