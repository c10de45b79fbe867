#!/usr/bin/env bash
# Builds the image with buildah, and runs test/image against it. It needs root, but no container engine.
#   scripts/check-image.sh              on the Dockerfile's own base images
#   scripts/check-image.sh --stand-in   on bases made here from Debian and conda-forge, where no registry can be reached
#   scripts/check-image.sh IMAGE        builds nothing, and checks an image that buildah has or can pull
# On Debian: apt-get install buildah iproute2, and for --stand-in also mmdebstrap, with micromamba on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."
export BUILDAH_ISOLATION=chroot STORAGE_DRIVER=${STORAGE_DRIVER:-vfs}

# Debian with Node and the user "node", as in Node's own image.
make_node_image() {
  local suite=$1 node=$2 container root
  container=$(buildah from scratch)
  root=$(buildah mount "$container")
  mmdebstrap --variant=minbase --format=directory "$suite" "$root"
  micromamba create --yes --quiet --always-copy --prefix "$root/opt/node" --relocate-prefix /opt/node \
    --override-channels --channel conda-forge "nodejs=$node"
  ln -s /opt/node/bin/node /opt/node/bin/npm "$root/usr/local/bin/"
  chroot "$root" useradd --uid 1000 --user-group --create-home node
  # The build trusts what this machine trusts, since a network with no registry may have a proxy of its own.
  cp /etc/ssl/certs/ca-certificates.crt "$root/opt/trusted.crt"
  buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    --env NODE_EXTRA_CA_CERTS=/opt/trusted.crt --env MAMBA_SSL_VERIFY=/opt/trusted.crt "$container"
  buildah commit --quiet --rm "$container" "$3"
}

make_micromamba_image() {
  local container
  container=$(buildah from scratch)
  buildah copy --quiet "$container" "$(realpath "$(command -v micromamba)")" /bin/micromamba
  buildah commit --quiet --rm "$container" "$1"
}

has_image() { buildah inspect --type image "$1" > /dev/null 2>&1; }

image=localhost/tercet:check
case "${1:-}" in
  "") buildah bud --tag "$image" . ;;
  --stand-in)
    read -r node suite < <(sed -nE 's/^ARG NODE_IMAGE=node:([0-9]+)-([a-z]+).*/\1 \2/p' Dockerfile)
    base=localhost/stand-in-node:$node-$suite installer=localhost/stand-in-micromamba
    has_image "$base" || make_node_image "$suite" "$node" "$base"
    has_image "$installer" || make_micromamba_image "$installer"
    buildah bud --build-arg "NODE_IMAGE=$base" --build-arg "MICROMAMBA_IMAGE=$installer" --tag "$image" .
    ;;
  *) image=$1 ;;
esac

node scripts/setup.mjs
npx tsx test/support/install-programs.ts
TERCET_CONTAINER=$(buildah from --quiet "$image")
export TERCET_CONTAINER
trap 'buildah rm "$TERCET_CONTAINER" > /dev/null' EXIT
# In a network of its own, where the Deployment's 0.0.0.0:8080 is free and open to nobody.
unshare --net sh -c 'ip link set lo up && npx vitest run --config test/image/vitest.config.ts'
