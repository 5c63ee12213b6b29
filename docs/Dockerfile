# The Control Center on the folder that is mounted at /notes. Build it from the top of the repository.
FROM python:3.13-slim
COPY pyproject.toml README.md LICENSE /source/
COPY .packaging /source/.packaging
COPY vaultkeeper /source/vaultkeeper
COPY mcp_server /source/mcp_server
COPY vault_template /source/vault_template
RUN pip install --no-cache-dir /source
ENV HOME=/tmp/home NOTES=/notes PROJECT=notes PORT=7317 container=continuum
USER 1000:1000
EXPOSE 7317
CMD ["sh", "-c", "mkdir -p \"$HOME/$PROJECT\" && cd \"$HOME/$PROJECT\" && continuum init --vault \"$NOTES\" && exec continuum ui --in-container --port \"$PORT\""]
