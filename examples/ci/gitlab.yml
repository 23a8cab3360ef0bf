# Gates each commit against a baseline in the repository, made by `pmc gate --judge speed --save perf.json`.
# It takes pmc's source to be in third_party/pmc, and `make` to build ./program.
performance:
  image: debian:12
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  before_script:
    - third_party/pmc/scripts/install.sh demo
    - cmake -S third_party/pmc -B pmc-build -DPMC_BUILD_TOOLS=ON
    - cmake --build pmc-build --parallel
    - export PATH="$PWD/pmc-build/bin:$PATH"
  script:
    - make CPPFLAGS="-I$PWD/third_party/pmc/include"
    - pmc gate --baseline perf.json --limit instructions=0.5% -o verdict.xml -- ./program
  artifacts:
    when: always
    reports:
      junit: verdict.xml
