# Shows what merging a pull request would do, with no cluster and no secret, so it serves forks too.
# Copy it to .github/workflows/plan-offline.yaml, and set:
#   the variable TERCET_PACKAGE   a Git URL or a tarball's URL; Tercet is not on the npm registry
#   ROOT below                    the file with the Applications or sets to start at
name: plan-offline

on: pull_request

# A fork's token cannot comment, so the plan goes into the run's summary.
permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Install Tercet
        env:
          TERCET_PACKAGE: ${{ vars.TERCET_PACKAGE }}
        run: |
          npm install --prefix tools "${TERCET_PACKAGE:?Set the variable TERCET_PACKAGE}"
          tools/node_modules/.bin/tercet sandbox install helm kustomize

      - uses: actions/checkout@v4
        with:
          path: checkout
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      - name: Plan
        env:
          ROOT: root.yaml
          TOKEN: ${{ github.token }}
          BASE: ${{ github.event.pull_request.base.ref }}
        run: |
          login=$(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)
          export GIT_CONFIG_COUNT=1
          export GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraHeader" GIT_CONFIG_VALUE_0="Authorization: Basic $login"
          tools/node_modules/.bin/tercet plan --offline --local checkout -f "checkout/$ROOT" \
            --base "$BASE" --exit-code=false -o markdown >> "$GITHUB_STEP_SUMMARY"
