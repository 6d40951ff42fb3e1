# A tag such as affect-cues-v0.1.0 releases that package alone.
name: Release

on:
  push:
    tags: ["affect-cues-v*", "cogsent-layers-v*", "cogsent-models-v*", "cogsent-bench-v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install build
      - run: python -m build "packages/${GITHUB_REF_NAME%-v*}" --outdir dist
      - name: The tag has the package's version
        run: ls dist/*-"${GITHUB_REF_NAME##*-v}".tar.gz
      - run: gh release create "$GITHUB_REF_NAME" dist/* --notes-file "packages/${GITHUB_REF_NAME%-v*}/CHANGELOG.md"
        env:
          GH_TOKEN: ${{ github.token }}
