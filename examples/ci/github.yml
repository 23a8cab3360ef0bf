# Gates a pull request against its base. Save it in .github/workflows.
# It takes pmc to be a submodule in third_party/pmc, and `make` to build ./program.
name: Performance
on: pull_request
permissions:
  contents: read
  pull-requests: write # only for the comment
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: ./third_party/pmc
        with:
          build: make
          command: ./program
          options: --judge speed --limit instructions=0.5%
          comment: true
