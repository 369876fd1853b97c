# Build it from the repository's root. docs/deployment.md names the GPL and LGPL parts that it holds.
FROM debian:12-slim

COPY pyproject.toml README.md LICENSE /usr/src/dejacheck/
COPY src /usr/src/dejacheck/src
COPY deploy/install.sh deploy/backup.sh /usr/src/dejacheck/deploy/
RUN /usr/src/dejacheck/deploy/install.sh && rm -r /var/lib/apt/lists/*

ENV HOME=/var/lib/dejacheck LANG=C.UTF-8 DEJACHECK_LISTEN_HOST=0.0.0.0
USER dejacheck
WORKDIR /var/lib/dejacheck
VOLUME /var/lib/dejacheck
EXPOSE 8000
HEALTHCHECK --start-period=10m CMD ["python3", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/api/v1/health', timeout=20)"]
CMD ["dejacheck", "serve", "archive"]
