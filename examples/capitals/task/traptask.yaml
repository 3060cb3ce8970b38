name: Capital cities
cases: [q1, q2, q3, q4, q5, q6, q7, q8]
judge:
  cmd: tp judge exact --ignore-case
