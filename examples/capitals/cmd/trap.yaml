# A program that knows nothing of tp.
name: atlas
cmd: tp shape cmd --template 'python3 {repo}/atlas.py {prompt}'

tasks:
  capitals:
    source: ../task
