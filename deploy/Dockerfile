# The services. From the repository's root: docker build -f deploy/Dockerfile -t inbox-triage .
FROM python:3.11-slim-trixie AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/inbox-triage \
    && /opt/inbox-triage/bin/pip install --no-cache-dir -c constraints.txt '.[postgres,traces]'

FROM python:3.11-slim-trixie
COPY --from=build /opt/inbox-triage /opt/inbox-triage
RUN useradd --uid 10001 --no-create-home triage && install -d -o triage -m 0700 /data
ENV PATH=/opt/inbox-triage/bin:$PATH \
    INBOX_TRIAGE_HOST=0.0.0.0 \
    INBOX_TRIAGE_OPS_PORT=9464 \
    INBOX_TRIAGE_STORE__DATA_DIR=/data/store
USER 10001
VOLUME /data
EXPOSE 8080 9464 50051
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9464/readyz', timeout=5)"]
ENTRYPOINT ["inbox-triage"]
CMD ["serve"]
