name: sagas
on: [push, pull_request]
permissions:
  contents: read

jobs:
  suite:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: tools/sagasim check sagas --format github
      - run: tools/sagasim run sagas --format github
      - name: Summary
        if: failure()
        run: tools/sagasim run sagas --format markdown >> "$GITHUB_STEP_SUMMARY"

  search:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/4
    steps:
      - uses: actions/checkout@v4
      - run: tools/sagasim explore sagas --runs 10000 --shard "$SHARD" --save found.toml --format github
      - name: Summary
        if: failure()
        run: tools/sagasim explore sagas --runs 10000 --shard "$SHARD" --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: found-${{ matrix.shard }}
          path: found.toml
