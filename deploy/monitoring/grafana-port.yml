# Opens Grafana on this host's loopback: docker compose -f docker-compose.yml -f deploy/monitoring/grafana-port.yml …
services:
  grafana:
    ports: ["127.0.0.1:3000:3000"]
