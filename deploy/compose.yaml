# dejacheck behind Caddy, which gets and renews the HTTPS certificate. The settings are in .env.
name: dejacheck

services:
  server:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      # Only Caddy can reach this port, so the address that it gives for each client is trusted.
      FORWARDED_ALLOW_IPS: "*"
    volumes:
      - data:/var/lib/dejacheck
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  caddy:
    image: caddy:2
    environment:
      TIP_LINE_HOST: ${DEJACHECK_ALLOW_HOSTS:?set it in .env}
      TIP_LINE_SERVER: server:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped

volumes:
  data:
  certificates:
