# NOTES=~/Notes PROJECT=billing docker compose -f docs/compose.yaml --profile ui up
name: continuum
services:
  ui:
    profiles: [ui]
    build:
      context: ..
      dockerfile: docs/Dockerfile
    init: true
    user: "${OWNER:-1000:1000}"
    environment:
      PROJECT: "${PROJECT:-notes}"
    ports:
      - "127.0.0.1:7317:7317"
    volumes:
      - type: bind
        source: "${NOTES:-~/Notes}"
        target: /notes
      - home:/tmp
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
volumes:
  home:
