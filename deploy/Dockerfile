# From the project's root:
#   docker build -f deploy/Dockerfile --target slim    -t pagewarden:0.1.0 .
#   docker build -f deploy/Dockerfile --target browser -t pagewarden-browser:0.1.0 .

FROM python:3.12-slim AS build
# On Arm, chompjs is compiled from source.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
RUN python -m venv /opt/pagewarden
WORKDIR /src
COPY requirements.txt ./
RUN /opt/pagewarden/bin/pip install --no-cache-dir --no-deps -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY shared shared
COPY services services
COPY cli cli
RUN /opt/pagewarden/bin/pip install --no-cache-dir --no-deps . && /opt/pagewarden/bin/pip check

FROM python:3.12-slim AS base
# tini reaps the processes that Chromium leaves behind.
RUN apt-get update && apt-get install -y --no-install-recommends tini && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp pagewarden
ENV PATH=/opt/pagewarden/bin:$PATH HOME=/tmp PAGEWARDEN_HOME=/tmp/pagewarden PAGEWARDEN_LISTEN=0.0.0.0
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--", "pagewarden"]

FROM base AS browser
RUN apt-get update && apt-get install -y --no-install-recommends chromium-headless-shell fonts-liberation \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/pagewarden /opt/pagewarden
USER 10001:10001
CMD ["serve", "fetcher", "--pool", "browser"]

FROM base AS slim
COPY --from=build /opt/pagewarden /opt/pagewarden
USER 10001:10001
CMD ["--help"]
