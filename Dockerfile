# docker build -t REGISTRY/tercet:TAG .
# scripts/check-image.sh builds it on stand-ins for these two, and runs it.
ARG NODE_IMAGE=node:24-trixie-slim
ARG MICROMAMBA_IMAGE=mambaorg/micromamba:2

FROM ${MICROMAMBA_IMAGE} AS micromamba

FROM ${NODE_IMAGE} AS base
# Beside plugin sidecars Tercet runs as their user, 999, and ssh refuses one that /etc/passwd lacks.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git git-lfs gnupg jsonnet openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 999 --gid node --home-dir /home/node --no-create-home plugins \
    && ln -s /app/dist/tercet.js /usr/local/bin/tercet

FROM base AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts && rm -rf node_modules/.cache
# Tercet's own installer, so the image has the very builds that the tests use. They are linked statically.
COPY --from=micromamba /bin/micromamba /usr/local/bin/
RUN XDG_CACHE_HOME=/cache tercet sandbox install helm helm3 kustomize sops \
    && cp -RL /cache/tercet/programs/bin /tools

FROM base
COPY --from=build /tools/ /usr/local/bin/
COPY --from=build /app/package.json /app/LICENSE /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
ENV NODE_ENV=production
# The "node" user, by number so that the kubelet can tell that it is not root.
USER 1000:1000
WORKDIR /home/node
EXPOSE 8080 8082
# tini reaps what git and ssh leave behind, and passes SIGTERM on.
ENTRYPOINT ["tini", "--", "tercet"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
