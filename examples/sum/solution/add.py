"""Prints the sum of the integers on stdin."""

print(sum(int(word) for word in input().split()))
