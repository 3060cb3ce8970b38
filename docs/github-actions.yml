# Fails a pull request whose solution does worse than baseline.json.
# Set the repository variable TP_ARCHIVE to the address of tp's archive for Linux.
name: evaluate
on: pull_request

permissions:
  contents: read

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
        run: tp run -j 8 --budget 5 --baseline baseline.json --max-regressions 2 -o junit > junit.xml
      - name: Summarise
        if: ${{ !cancelled() }}
        run: tp compare baseline.json -o markdown >> "$GITHUB_STEP_SUMMARY"
