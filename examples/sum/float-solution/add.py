"""Adds in floating point, and so gets one case wrong."""

print(int(sum(float(word) for word in input().split())))
