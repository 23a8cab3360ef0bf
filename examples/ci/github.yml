# Gates a pull request against its base, both built in the same job. Save it in .github/workflows.
# It takes pmc's source to be in third_party/pmc, and `make` to build ./program.
name: Performance
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: true
      - name: Install pmc
        run: |
          third_party/pmc/scripts/install.sh demo
          cmake -S third_party/pmc -B "$RUNNER_TEMP/pmc" -DPMC_BUILD_TOOLS=ON
          cmake --build "$RUNNER_TEMP/pmc" --parallel
          echo "$RUNNER_TEMP/pmc/bin" >>"$GITHUB_PATH"
      - name: Gate
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" "origin/$GITHUB_BASE_REF"
          make -C "$RUNNER_TEMP/base" CPPFLAGS="-I$PWD/third_party/pmc/include"
          make CPPFLAGS="-I$PWD/third_party/pmc/include"
          pmc gate --judge speed --against "$RUNNER_TEMP/base/program" --limit instructions=0.5% -o verdict.md -- ./program
      - name: Summary
        if: always()
        run: |
          cat verdict.md >>"$GITHUB_STEP_SUMMARY"
