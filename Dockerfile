# The tenon binary alone. Mount a folder with a tenon.yaml at /etc/tenon.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /tenon ./cmd/tenon

# It has root certificates and time zones, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /tenon /usr/local/bin/tenon
USER 65532:65532
WORKDIR /etc/tenon
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/tenon"]
CMD ["serve", "--http", "0.0.0.0:8080"]
