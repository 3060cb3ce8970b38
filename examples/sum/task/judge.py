"""Scores one case: 1 when the solution printed the expected sum."""

import json
import os
from pathlib import Path

manifest = json.loads(os.environ["TRAPTASK_MANIFEST"])
answer = Path(manifest["run"]["stdout"]).read_text(errors="replace").strip()
expected = Path(manifest["expected_dir"], "answer.txt").read_text().strip()

print(json.dumps({"score": float(answer == expected), "agent_answer": answer[:200], "expected": expected}))
