# A bare model. It needs ANTHROPIC_API_KEY.
name: haiku
cmd: tp shape direct --model claude-haiku-4-5 --system-file system.txt
jobs: 4

tasks:
  capitals:
    source: ../task
