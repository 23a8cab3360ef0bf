name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {runner: ubuntu-24.04, suites: all}
          - {runner: ubuntu-24.04-arm, suites: native}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    # The tests open perf events and turn ASLR off, which a container's default policy forbids.
    container:
      image: debian:12
      options: --cap-add PERFMON --cap-add SYS_ADMIN --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        if: matrix.suites == 'all'
        with:
          path: ~/.cache/pmc-guest
          key: guests-${{ hashFiles('tools/x86-pmu/*', 'scripts/guest-*.sh') }}
      - run: .ci/run ${{ matrix.suites }}
