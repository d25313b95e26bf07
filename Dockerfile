FROM rust:1.95-bookworm AS build
# Debian keeps only the newest version of a package, so pinning one would break the build at its next fix.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libclang-dev libkrb5-dev \
    && rm -rf /var/lib/apt/lists/* \
    && rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --release --locked --features kerberos

# Not a bare image: Kerberos needs the system's library, and `reload` commands need a shell.
FROM debian:bookworm-slim
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libgssapi-krb5-2 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 65532 --user-group --no-log-init --home-dir /data --shell /usr/sbin/nologin queuewright \
    && install --directory --mode 700 --owner 65532 --group 65532 /data
COPY --from=build /source/target/release/queuewright /usr/local/bin/queuewright
USER 65532:65532
ENV QUEUEWRIGHT_DATA_DIR=/data QUEUEWRIGHT_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s CMD ["queuewright", "healthcheck"]
ENTRYPOINT ["queuewright"]
CMD ["serve"]
