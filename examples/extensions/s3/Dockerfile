# From the repository's root: docker build -f examples/extensions/s3/Dockerfile -t IMAGE .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
COPY api api
COPY examples/extensions/s3 examples/extensions/s3
RUN CGO_ENABLED=0 go build -trimpath -o /s3 ./examples/extensions/s3

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /s3 /s3
USER 65532:65532
ENTRYPOINT ["/s3"]
