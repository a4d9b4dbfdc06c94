# One machine. Run ./init.sh first. Only the service and Grafana are published, and only on loopback.
name: inbox-triage

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  triage:
    <<: *hardened
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    user: ${OWNER:?run ./init.sh}
    environment:
      INBOX_TRIAGE_TLS__CERT_FILE: /run/secrets/service/tls.crt
      INBOX_TRIAGE_TLS__KEY_FILE: /run/secrets/service/tls.key
      INBOX_TRIAGE_AUTH__KEYS_FILE: /data/keys.json
      INBOX_TRIAGE_STORE__URL: postgresql://triage:${POSTGRES_PASSWORD:?}@postgres/triage
      INBOX_TRIAGE_STORE__SECRET_KEY: ${STORE_SECRET_KEY:?}
      INBOX_TRIAGE_TRITON__ADDRESS: triton:8001
      INBOX_TRIAGE_TRITON__CA_FILE: /run/secrets/service/ca.crt
      INBOX_TRIAGE_TRITON__CERT_FILE: /run/secrets/service/tls.crt
      INBOX_TRIAGE_TRITON__KEY_FILE: /run/secrets/service/tls.key
    volumes:
      - ./state/service:/run/secrets/service:ro
      - ./state/data:/data
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:50051:50051"]
    networks: [outside, parts, monitoring]
    stop_grace_period: 30s
    depends_on: [postgres, triton]

  triton:
    <<: *hardened
    build: {context: ../.., dockerfile: deploy/Dockerfile.triton}
    user: ${OWNER:?}
    shm_size: 1gb
    volumes: ["./state/triton:/run/secrets/triton:ro"]
    networks: [parts]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: triage
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [parts]
    healthcheck: {test: [CMD, pg_isready, -U, triage]}

  prometheus:
    <<: *hardened
    image: prom/prometheus:v3.5.0
    volumes: ["../prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    networks: [monitoring]

  grafana:
    <<: *hardened
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
    volumes:
      - ../grafana/datasource.yaml:/etc/grafana/provisioning/datasources/datasource.yaml:ro
      - ../grafana/provider.yaml:/etc/grafana/provisioning/dashboards/provider.yaml:ro
      - ../grafana/dashboard.json:/etc/grafana/dashboards/inbox-triage.json:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    networks: [outside, monitoring]

networks:
  outside:
  parts: {internal: true}
  monitoring: {internal: true}

volumes:
  postgres:
  prometheus:
  grafana:
