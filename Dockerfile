# This file needs BuildKit (the default since Docker 23) or podman, for --platform=$BUILDPLATFORM and RUN --mount.
ARG GO_IMAGE=golang:1.26

# Go cross-compiles, so this stage always runs on the builder's own architecture, without emulation.
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
ARG TARGETARCH
ARG VERSION
ARG COMMIT
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    cli=github.com/kubeadmend/kubeadmend/internal/cli && \
    CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X $cli.version=$VERSION -X $cli.commit=$COMMIT" -o /out/kubeadmend . && \
    echo 'nobody:x:65534:65534:nobody:/:/sbin/nologin' >/out/passwd

FROM scratch
# kustomize and kpt pass "--user nobody", which the engine looks up in the image.
COPY --from=build /out/passwd /etc/passwd
COPY --from=build /out/kubeadmend /kubeadmend
# A number, because Kubernetes cannot check runAsNonRoot against a name.
USER 65534:65534
ENTRYPOINT ["/kubeadmend"]
