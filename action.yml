name: pmc gate
description: Fails a pull request that makes a program cost more, and names the line to blame
inputs:
  command:
    description: The program to measure, with its arguments. Quotes work, and nothing is expanded.
    required: true
  build:
    description: The shell command that builds it
    default: ''
  options:
    description: More options of `pmc gate`, split as the command is
    default: ''
  against:
    description: The revision to compare with. By default it is the pull request's base, or the commit before a push.
    default: ''
  working-directory:
    description: Where to build and run
    default: .
  comment:
    description: "`true` keeps one comment on the pull request up to date. It needs `pull-requests: write`."
    default: 'false'
  token:
    description: For the comment
    default: ${{ github.token }}
outputs:
  status:
    description: The gate's exit status
    value: ${{ steps.gate.outputs.status }}
  verdict:
    description: The folder that holds verdict.json and verdict.md
    value: ${{ steps.gate.outputs.verdict }}
runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/prepare.sh"'
    # The plain cache action saves nothing in a job that fails, as one with a regression does.
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.prepare.outputs.prefix }}
        key: ${{ steps.prepare.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PREFIX: ${{ steps.prepare.outputs.prefix }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/build.sh" "$PREFIX"'
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.prepare.outputs.prefix }}
        key: ${{ steps.prepare.outputs.key }}
    - id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_COMMAND: ${{ inputs.command }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_OPTIONS: ${{ inputs.options }}
        GATE_AGAINST: ${{ inputs.against }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/gate.sh"'
    - if: inputs.comment == 'true'
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        VERDICT: ${{ steps.gate.outputs.verdict }}
        SUBJECT: ${{ inputs.working-directory }} ${{ inputs.command }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/comment.sh" "$VERDICT/verdict.md" "$SUBJECT"'
    - shell: bash
      env:
        STATUS: ${{ steps.gate.outputs.status }}
      run: exit "$STATUS"
