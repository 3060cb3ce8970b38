name: Add two integers

cases:
  - id: small
    tags: easy
  - id: zeros
    tags: easy
  - id: negative
  - id: huge
    description: Too big for a 64-bit float to hold exactly

judge:
  cmd: python3 judge.py
