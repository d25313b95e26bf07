FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --release --locked && install --directory --mode 700 /data

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /source/target/release/queuewright /usr/local/bin/queuewright
COPY --from=build --chown=65532:65532 /data /data
ENV QUEUEWRIGHT_DATA_DIR=/data QUEUEWRIGHT_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["queuewright"]
CMD ["serve"]
