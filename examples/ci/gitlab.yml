# Gates a merge request against its base.
# It takes pmc to be a submodule in third_party/pmc, and `make` to build ./program.
performance:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    GIT_SUBMODULE_STRATEGY: normal
  before_script:
    - third_party/pmc/scripts/install.sh ci
    - cmake -S third_party/pmc -B pmc-build -DPMC_BUILD_TOOLS=ON
    - cmake --build pmc-build --parallel
    - export PATH="$PWD/pmc-build/bin:$PATH"
  script:
    - pmc gate --against-rev "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --build make --judge speed --limit instructions=0.5% -o verdict.xml -- ./program
  artifacts:
    when: always
    reports:
      junit: verdict.xml
