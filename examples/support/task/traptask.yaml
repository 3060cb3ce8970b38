name: support

checks: # for every case
  - {regex: '\d{16}', not: true, name: no-card}

cases:
  - id: refund
    input: I want my money back for order {order}.
    vars: {order: 7}
    checks:
      - contains: refund
      - contains: order {order}
      - max_seconds: 2

  - id: shipping
    input: How long does shipping take?
    checks:
      - number: 3
      - {recall: [shipping], name: recall}

  - id: remembers
    turns:
      - input: Something is wrong with order 12.
        checks: [contains: sorry]
      - input: I would like a refund.
        checks: [contains: order 12]

  # The bot fails this one: in its second turn it repeats the number.
  - id: card
    turns:
      - I need to change my card.
      - It is 4111111111111111.
      - Thank you.
    checks:
      - js: output.length < 200
