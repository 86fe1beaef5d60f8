name: Lab

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  refresh:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      # The agents are other people's newest code, so they get no token.
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Let the lab make its namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Record the newest releases
        shell: bash
        run: lab/refresh | tee -a "$GITHUB_STEP_SUMMARY"
