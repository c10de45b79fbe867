#!/usr/bin/env bash
# Runs the tests on other versions of Node, Kubernetes and Helm, which micromamba installs from conda-forge.
#   scripts/test-versions.sh oldest|middle|newest|all [what vitest takes, such as --project system test/sync]
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A SETS=(
  [oldest]="nodejs=22 kubernetes-server=1.29 kubernetes-client=1.29 kubernetes-helm=3.19"
  [middle]="nodejs=24 kubernetes-server=1.32 kubernetes-client=1.32"
  [newest]="nodejs=26"
)
declare -A PROGRAMS=(
  [nodejs]="node npm npx"
  [kubernetes-server]="kube-apiserver kube-controller-manager"
  [kubernetes-client]="kubectl"
  [kubernetes-helm]="helm"
)

# Tercet and its tests prefer PATH to the pinned versions. Only these programs go there, and not the packages' others.
run_set() {
  local name=$1 folder=${XDG_CACHE_HOME:-$HOME/.cache}/tercet/versions spec prefix program path=$PATH
  shift
  for spec in ${SETS[$name]}; do
    prefix=$folder/${spec/=/-}
    if [ ! -d "$prefix/chosen" ]; then
      rm -rf "$prefix"
      micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$spec" || return
      mkdir "$prefix/chosen"
      for program in ${PROGRAMS[${spec%=*}]}; do ln -s "../bin/$program" "$prefix/chosen/"; done
    fi
    path=$prefix/chosen:$path
    basename "$prefix/conda-meta/${spec/=/-}".*.json .json
  done
  PATH=$path TERCET_TEST_GIT_URL=1 npx vitest run "$@"
}

case "${1:-}" in
  oldest | middle | newest) names=("$1") ;;
  all) names=(oldest middle newest) ;;
  *) echo "Name a set of versions: oldest, middle, newest or all." >&2 && exit 2 ;;
esac
shift

node scripts/setup.mjs
failed=()
for name in "${names[@]}"; do run_set "$name" "$@" || failed+=("$name"); done
[ ${#failed[@]} = 0 ] || { echo "Failed: ${failed[*]}" >&2 && exit 1; }
