"""Answers from a small atlas, in which two entries are wrong."""

import sys

ATLAS = {
    "Australia": "Sydney",
    "Brazil": "Brasília",
    "Canada": "Ottawa",
    "Kenya": "Nairobi",
    "Morocco": "Rabat",
    "Nigeria": "Lagos",
    "Turkey": "Ankara",
    "Vietnam": "Hanoi",
}

print(next((city for country, city in ATLAS.items() if country in sys.argv[1]), "unknown"))
