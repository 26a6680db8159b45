# Any Debian 12 or later, with or without Python and Java: Debian's own are installed.
ARG BASE_IMAGE=debian:bookworm-slim
# Any image with a static sops 3.9 or later at /usr/local/bin/sops.
ARG SOPS_IMAGE=ghcr.io/getsops/sops:v3.13.3


FROM ${SOPS_IMAGE} AS sops


FROM ${BASE_IMAGE} AS python
USER 0
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates python3 \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/*


FROM python AS installer
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends python3-venv \
    && /usr/bin/python3 -m venv /opt/venv
# The build secret `ca` is the CA bundle of a proxy or mirror, if there is one.
RUN printf '%s\n' '#!/bin/sh' \
        'if [ -s /run/secrets/ca ]; then export PIP_CERT=/run/secrets/ca; fi' \
        'exec /opt/venv/bin/pip install --no-cache-dir --no-compile --timeout 180 "$@"' \
        >/usr/local/bin/pip-install \
    && chmod +x /usr/local/bin/pip-install


# Spark is two fifths of the image, so it has a layer that other changes leave alone.
FROM installer AS spark
ARG PIP_INDEX_URL
ARG SPARK_VERSION=4.3.0
RUN --mount=type=secret,id=ca \
    pip-install --use-pep517 --target /opt/python "pyspark==${SPARK_VERSION}" \
    && /opt/venv/bin/python -m compileall -q --invalidation-mode unchecked-hash /opt/python


FROM installer AS appliance
RUN DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        gcc libc6-dev libkrb5-dev python3-dev
ARG PIP_INDEX_URL
# More Python packages, parted by spaces.
ARG EXTRA_PACKAGES
COPY locks/runtime.txt /src/locks/
# gssapi has no wheel. It is a thin binding, and optimizing it would only slow the build.
RUN --mount=type=secret,id=ca \
    CFLAGS="-O0 -g0" pip-install --require-hashes --no-deps --requirement /src/locks/runtime.txt \
    && if [ -n "${EXTRA_PACKAGES}" ]; then pip-install ${EXTRA_PACKAGES}; fi
COPY . /src
# A read-only root can keep no bytecode, and compiling at each start would take seconds.
RUN --mount=type=secret,id=ca \
    pip-install --no-deps /src \
    && /opt/venv/bin/pip uninstall --yes pip setuptools \
    && packages=$(echo /opt/venv/lib/python3*/site-packages) \
    && echo /opt/python >"${packages}/spark.pth" \
    && /opt/venv/bin/python -m compileall -q -j 0 --invalidation-mode unchecked-hash "${packages}"


FROM python
RUN install -d -m 1777 /var/lib/spark-appliance \
    && useradd --uid 10001 --user-group --no-log-init --home-dir /var/lib/spark-appliance appliance
# ssh and Hadoop refuse a user id that has no name, and libnss-unknown gives each one a name.
# Spark's scripts call ps. Java's package needs the folder for manuals, which slim images lack.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        default-jre-headless git krb5-user libnss-unknown openssh-client procps tini \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /var/cache/debconf/*-old /tmp/* \
    && find / -xdev -type f -perm /6000 -exec chmod a-s {} +
COPY --from=spark /opt/python /opt/python
COPY --from=sops /usr/local/bin/sops /usr/local/bin/sops
COPY --from=appliance /opt/venv /opt/venv

ENV PATH=/opt/venv/bin:/opt/python/pyspark/bin:/usr/local/bin:/usr/bin:/bin \
    JAVA_HOME=/usr/lib/jvm/default-java \
    SPARK_HOME=/opt/python/pyspark \
    LANG=C.UTF-8 \
    HOME=/var/lib/spark-appliance \
    APPLIANCE_IMAGE=spark-mcp-appliance \
    APPLIANCE_STATE=/var/lib/spark-appliance/state \
    APPLIANCE_LISTEN=0.0.0.0:8080

ARG VERSION=0.1.0
ARG REVISION
ARG SOURCE
ARG BASE_IMAGE
LABEL org.opencontainers.image.title="Spark MCP Appliance" \
    org.opencontainers.image.description="An MCP server through which AI agents operate Apache Spark" \
    org.opencontainers.image.version="${VERSION}" \
    org.opencontainers.image.revision="${REVISION}" \
    org.opencontainers.image.source="${SOURCE}" \
    org.opencontainers.image.base.name="${BASE_IMAGE}"

USER 10001:10001
VOLUME /var/lib/spark-appliance
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["python", "-ISc", "import http.client, os; c = http.client.HTTPConnection(os.environ['APPLIANCE_LISTEN']); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "-s", "--", "spark-appliance"]
CMD ["serve"]
