# A tag such as v0.1.0 publishes the image, and a release with the package and the chart. Set:
#   the variable IMAGE        the image's repository, as HOST/OWNER/tercet. The chart goes to HOST/OWNER/charts
#   the variable IMAGE_USER and the secret IMAGE_PASSWORD, a login that may push there
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    env:
      IMAGE: ${{ vars.IMAGE }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up

      - name: Check the tag
        run: |
          : "${IMAGE:?Set the variable IMAGE}"
          version=$(node -p 'require("./package.json").version')
          [ "$GITHUB_REF_NAME" = "v$version" ] || { echo "The tag is $GITHUB_REF_NAME, but package.json has $version."; exit 1; }
          echo "VERSION=$version" >> "$GITHUB_ENV"

      - name: Build the package, the image and the chart
        run: |
          npm ci
          npm pack
          docker build --tag "$IMAGE:$VERSION" --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          sed -i "s|^  repository: \"\"|  repository: $IMAGE|; /Required: no image/d" deploy/chart/values.yaml
          helm package deploy/chart --destination chart
          # The package has the chart's file name.
          cp "chart/tercet-$VERSION.tgz" "tercet-chart-$VERSION.tgz"

      - name: Push the image and the chart
        env:
          USERNAME: ${{ vars.IMAGE_USER }}
          PASSWORD: ${{ secrets.IMAGE_PASSWORD }}
        run: |
          docker login "${IMAGE%%/*}" --username "$USERNAME" --password-stdin <<< "$PASSWORD"
          helm registry login "${IMAGE%%/*}" --username "$USERNAME" --password-stdin <<< "$PASSWORD"
          docker push "$IMAGE:$VERSION"
          helm push "chart/tercet-$VERSION.tgz" "oci://${IMAGE%/*}/charts"

      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum tercet-*.tgz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes tercet-*.tgz SHA256SUMS
