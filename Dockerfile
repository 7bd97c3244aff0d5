# docker build --build-arg VERSION=v0.1.0 -t REPOSITORY:0.1.0 .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -ldflags "-s -w -X github.com/trellis-hub/trellis/internal/cli.version=$VERSION" -o /out/trellis ./cmd/trellis

FROM scratch
# For chart servers, proxies and API servers that have public certificates.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/trellis /trellis
USER 65532:65532
ENTRYPOINT ["/trellis"]
