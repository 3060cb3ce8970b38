name: exact-adder
cmd: python3 add.py
stdin: numbers.txt

tasks:
  sum:
    source: ../task
