# From the repository's root: docker build --file docker/Dockerfile --tag loopgate .

# Any Debian or Ubuntu image with Node 20.19 or later, npm and Node's headers.
ARG BASE_IMAGE=node:24-bookworm-slim

FROM ${BASE_IMAGE} AS libraries
# better-sqlite3 is compiled where it has no prebuilt binary.
RUN apt-get update && apt-get install --yes --no-install-recommends g++ make python3
WORKDIR /opt/loopgate
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund \
 && npm_config_nodedir="$(dirname "$(dirname "$(command -v node)")")" npm rebuild better-sqlite3 \
 && cd node_modules/better-sqlite3 \
 && rm -r deps src \
 && find build -type f ! -path build/Release/better_sqlite3.node -delete

FROM ${BASE_IMAGE} AS build
WORKDIR /opt/loopgate
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build

FROM ${BASE_IMAGE}
RUN apt-get update \
 && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --create-home loopgate \
 && install --directory --owner loopgate --group loopgate /var/lib/loopgate \
 && ln -s /opt/loopgate/dist/bin/loopgate.js /usr/local/bin/loopgate
COPY --from=libraries /opt/loopgate /opt/loopgate
COPY --from=build /opt/loopgate/dist /opt/loopgate/dist
COPY LICENSE /opt/loopgate/

USER 10001:10001
WORKDIR /var/lib/loopgate
VOLUME /var/lib/loopgate
EXPOSE 8787
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
  CMD ["node", "--eval", "fetch('http://127.0.0.1:8787/readyz').then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
# tini reaps the processes that git and test runs leave behind.
ENTRYPOINT ["tini", "--", "loopgate"]
CMD ["serve", "--config", "/etc/loopgate/loopgate.yaml", "--host", "0.0.0.0", "--port", "8787"]
