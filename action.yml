name: vapsmith check
description: Runs Kubernetes admission on manifests, kustomizations and charts, without a cluster.
branding: { icon: shield, color: blue }
inputs:
  paths:
    description: Files and folders, one on each line.
    default: .
  since:
    description: Only faults that were added after this commit fail the check. Empty for all faults.
    default: ${{ github.event.pull_request.base.sha }}
  args:
    description: Further arguments of `vapsmith check`, one on each line, such as `--policies=policies`.
    default: ""
runs:
  using: composite
  steps:
    - name: Build vapsmith
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --no-audit --no-fund
    - name: Check
      shell: bash
      # Inputs pass through the environment, so that the shell never runs them.
      env:
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since }}
        ARGS: ${{ inputs.args }}
      run: |
        command=(node "$GITHUB_ACTION_PATH/lib/src/cli/main.js" check --format=github)
        add_lines() { while read -r line; do if [ -n "$line" ]; then command+=("$line"); fi; done <<< "$1"; }
        if [ -n "$SINCE" ]; then
          if ! git rev-parse --quiet --verify --end-of-options "$SINCE^{commit}" > /dev/null; then
            git fetch --quiet --no-tags --depth=1 --end-of-options origin "${SINCE#origin/}"
            SINCE=FETCH_HEAD
          fi
          command+=("--since=$SINCE")
        fi
        add_lines "$ARGS"
        command+=(--)
        add_lines "$PATHS"
        "${command[@]}"
