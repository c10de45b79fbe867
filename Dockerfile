# docker build -t REGISTRY/tercet:TAG .
ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

# Each download is checked against the SHA-256 sum that its makers publish.
FROM ${NODE_IMAGE} AS tools
ARG HELM_VERSION=4.2.0
ARG HELM3_VERSION=3.19.0
ARG KUSTOMIZE_VERSION=5.8.1
ARG SOPS_VERSION=3.13.1
SHELL ["/bin/bash", "-euo", "pipefail", "-c"]
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl
WORKDIR /download
RUN arch="$(dpkg --print-architecture)"; \
    fetch() { \
      curl -fsSL -o "$2" "$1/$2"; \
      sum="$(curl -fsSL "$1/$3" | grep -e "$2\$" | cut -c1-64)"; \
      echo "$sum  $2" | sha256sum --check --strict; \
      if [ -n "$4" ]; then tar -xzf "$2" -O "$4"; else cat "$2"; fi > "/tools/$5"; \
      chmod 755 "/tools/$5"; \
    }; \
    mkdir /tools; \
    helm="helm-v${HELM_VERSION}-linux-${arch}.tar.gz"; \
    helm3="helm-v${HELM3_VERSION}-linux-${arch}.tar.gz"; \
    fetch https://get.helm.sh "$helm" "$helm.sha256sum" "linux-${arch}/helm" helm; \
    fetch https://get.helm.sh "$helm3" "$helm3.sha256sum" "linux-${arch}/helm" helm3; \
    fetch "https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv${KUSTOMIZE_VERSION}" \
      "kustomize_v${KUSTOMIZE_VERSION}_linux_${arch}.tar.gz" checksums.txt kustomize kustomize; \
    fetch "https://github.com/getsops/sops/releases/download/v${SOPS_VERSION}" \
      "sops-v${SOPS_VERSION}.linux.${arch}" "sops-v${SOPS_VERSION}.checksums.txt" "" sops

FROM ${NODE_IMAGE}
# Beside plugin sidecars Tercet runs as their user, 999, and ssh refuses one that /etc/passwd lacks.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git git-lfs gnupg openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 999 --gid node --home-dir /home/node --no-create-home plugins \
    && ln -s /app/dist/tercet.js /usr/local/bin/tercet
COPY --from=tools /tools/ /usr/local/bin/
COPY --from=build /app/package.json /app/LICENSE /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
ENV NODE_ENV=production
# The "node" user, by number so that the kubelet can tell that it is not root.
USER 1000:1000
WORKDIR /home/node
EXPOSE 8080
# tini reaps what git and ssh leave behind, and passes SIGTERM on.
ENTRYPOINT ["tini", "--", "tercet"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
