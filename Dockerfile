# docs/deploy.md describes this image.

FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/hotboard .

FROM debian:trixie-slim
# PostgreSQL is for the embedded shape. Only the major version that made a volume can open it.
RUN mkdir -p /etc/postgresql-common/createcluster.d \
    && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/hotboard.conf \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ca-certificates curl postgresql-17 \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 hotboard \
    && useradd --uid 10001 --gid 10001 --home-dir /data --no-create-home --shell /usr/sbin/nologin hotboard \
    && install --directory --owner hotboard --group hotboard --mode 700 /data
COPY --from=build /out/hotboard /usr/local/bin/hotboard

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV HOTBOARD_LISTEN=:8080 HOTBOARD_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
    CMD curl --fail --silent --show-error --noproxy '*' "http://127.0.0.1:${HOTBOARD_LISTEN##*:}/readyz"
ENTRYPOINT ["hotboard"]
CMD ["serve"]
