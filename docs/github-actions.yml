# Fails a pull request when the solution in solution/ does worse than baseline.json, and comments with the comparison.
# Build tp's archive for Linux (goreleaser release --snapshot), put it where the job can
# download it, and set the repository variable TP_ARCHIVE to that address.
name: evaluate
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  evaluate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install tp
        env:
          TP_ARCHIVE: ${{ vars.TP_ARCHIVE }}
        run: curl -fsSL "$TP_ARCHIVE" | sudo tar -xz -C /usr/local/bin tp
      - name: Run
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: tp run solution -j 8 --budget 5 --baseline baseline.json --max-regressions 2 -o junit > junit.xml
      - name: Summarise
        if: ${{ !cancelled() }}
        run: |
          tp compare baseline.json solution -o markdown > summary.md
          cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Comment
        # A fork's pull request gets a token that cannot write.
        if: ${{ !cancelled() && hashFiles('summary.md') != '' && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file summary.md --edit-last --create-if-none
