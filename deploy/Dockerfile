# From the top of the repository: docker build -f deploy/Dockerfile -t heartwatch:0.3.0 .
# To listen on IPv6, add --build-arg DEBIAN=13.

ARG DEBIAN=12
FROM debian:${DEBIAN}-slim AS build
WORKDIR /src
COPY . .
RUN deploy/build && deploy/install-packages dpkg-dev file && cd build && cpack

FROM debian:${DEBIAN}-slim
COPY --from=build /src/build/heartwatch_*.deb /tmp/
# The user comes first, so that it has a fixed number.
RUN useradd --uid 10042 --user-group --home-dir /var/lib/heartwatch heartwatch \
    && install -d -o heartwatch -g heartwatch -m 0750 /var/lib/heartwatch \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive \
       apt-get install --yes --no-install-recommends curl /tmp/heartwatch_*.deb \
    && rm -rf /tmp/heartwatch_*.deb /var/lib/apt/lists/*

USER 10042:10042
VOLUME /var/lib/heartwatch
EXPOSE 10042
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:10042/-/healthy"]
ENTRYPOINT ["heartwatch"]
# This address needs a token, such as HEARTWATCH_ADMIN_TOKEN.
CMD ["serve", "--config", "/etc/heartwatch/heartwatch.yaml", "--listen", "0.0.0.0:10042"]
