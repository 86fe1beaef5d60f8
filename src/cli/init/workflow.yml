# Written by `sayso init ci`, and yours to edit.
name: sayso

on:
  push:
  pull_request:
    # A description can change without a new commit.
    types: [opened, edited, reopened, synchronize]

permissions:
  contents: read

jobs:
  sayso:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          # The review needs the history back to the base.
          fetch-depth: 0
          persist-credentials: false

      - name: Install sayso
        env:
          SAYSO_REPOSITORY: ${{ vars.SAYSO_REPOSITORY }}
          SAYSO_REV: ${{ vars.SAYSO_REV }}
        run: |
          : "${SAYSO_REPOSITORY:?set this repository variable to the git URL of the source of sayso}"
          cargo install --locked --git "$SAYSO_REPOSITORY" ${SAYSO_REV:+--rev "$SAYSO_REV"} sayso

      - name: Audit the recordings
        run: sayso audit './RECORDINGS' --project . --format github

      - name: Review the pull request
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        env:
          # Anyone can write a description, so it reaches the shell only as a variable.
          DESCRIPTION: ${{ github.event.pull_request.body }}
        run: printf '%s' "$DESCRIPTION" | sayso review "origin/$GITHUB_BASE_REF" --description - --format github
