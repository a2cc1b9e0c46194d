# From the repository's root: docker build --file docker/Dockerfile --tag plyworks:local .

ARG PYTHON=python:3.11-slim-bookworm

FROM ${PYTHON} AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/plyworks UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1
WORKDIR /source
COPY pyproject.toml uv.lock README.md ./
# The optional games, as in "--extra chess --extra openspiel".
ARG EXTRAS=""
# hadolint ignore=SC2086
RUN uv sync --frozen --no-dev --no-install-project ${EXTRAS}
COPY engine engine
COPY workers workers
COPY orchestrator orchestrator
# hadolint ignore=SC2086
RUN uv sync --frozen --no-dev --no-editable ${EXTRAS}

# The kernels are compiled for a named processor, so that they run wherever the image does.
FROM ${PYTHON} AS for-amd64
ARG CPU=x86-64-v2
ENV NUMBA_CPU_NAME=${CPU}

FROM ${PYTHON} AS for-arm64
ARG CPU=generic
ENV NUMBA_CPU_NAME=${CPU}

# hadolint ignore=DL3006
FROM for-${TARGETARCH}
# What shipped bots are built with. Bubblewrap is their sandbox.
ARG BUILD_TOOLS="build-essential git"
# tini collects the processes that a killed worker leaves. The link is for KubeRay, which may
# start Ray from a login shell, without our PATH.
# hadolint ignore=DL3008,SC2086
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tini bubblewrap ${BUILD_TOOLS} \
    && rm -rf /var/lib/apt/lists/* \
    && ln --symbolic /opt/plyworks/bin/ray /usr/local/bin/ray \
    && useradd --uid 10001 --create-home --no-log-init plyworks \
    && install --directory --owner plyworks /var/cache/plyworks
COPY --from=build /opt/plyworks /opt/plyworks
ENV PATH=/opt/plyworks/bin:${PATH} PLYWORKS_CACHE=/var/cache/plyworks NUMBA_CPU_FEATURES=""
USER 10001
WORKDIR /home/plyworks
RUN python -c "from plyworks_engine import games; from plyworks_engine.compiler import loading; [*map(loading.compile_kernels, games.installed())]"
ENTRYPOINT ["tini", "--", "plyworks"]
CMD ["--help"]
