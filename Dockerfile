# docker build --build-arg VERSION=1.0.0 -t spile .
# With SAP's SDK, for SNC: docker build --target snc --build-context sapsdk=/path/to/nwrfcsdk -t spile-snc .

FROM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG VERSION=devel
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build make build

# Empty, unless --build-context replaces it. The SDK may not be passed on, and neither may an image that holds it.
FROM scratch AS sapsdk

FROM build AS bridge
COPY --from=sapsdk / /usr/local/sap/nwrfcsdk/
RUN LD_LIBRARY_PATH=/usr/local/sap/nwrfcsdk/lib make bridge

FROM debian:trixie-slim AS base
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/spile --shell /usr/sbin/nologin spile \
    && install -d -o spile -g spile -m 700 /var/lib/spile
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/spile /usr/local/bin/
ENV SPILE_DATA_DIR=/var/lib/spile SPILE_LISTEN=:8080
USER 10001:10001
VOLUME /var/lib/spile
EXPOSE 8080
ENTRYPOINT ["spile"]
CMD ["serve"]

FROM base AS snc
COPY --from=sapsdk /lib/ /usr/local/sap/nwrfcsdk/lib/
COPY --from=bridge /src/bin/spile-nwrfc /usr/local/bin/
ENV LD_LIBRARY_PATH=/usr/local/sap/nwrfcsdk/lib

# The last stage is the default.
FROM base
