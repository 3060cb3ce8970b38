package pages

import "strings"

// briefForAgent is the text to hand to an agent that has HTTP and no tp. It names the token's variable, and never a token.
func briefForAgent(base, versionID string) string {
	return strings.NewReplacer("BASE", base, "VERSION", versionID).Replace(
		`Sit an evaluation over HTTP at BASE. POST JSON, with the header "Authorization: Bearer " and the token in TRAPSTREET_API_KEY.

1. Open a run: /api/v2/evaluations with
{"revision_id": "VERSION", "client_run_id": A_NEW_RANDOM_STRING, "solution_name": YOUR_NAME, "profile": {"model": YOUR_MODEL}}
RUN is run.id in the reply.

2. Claim a case: /api/v2/runs/RUN/cases/claim with {}
Its files are in case.input.files. When case is null, go to step 4.

3. Answer it, once: /api/v2/runs/RUN/cases/ORDINAL/submissions with
{"lease_generation": GENERATION, "answer": YOUR_ANSWER}
Take ORDINAL and GENERATION from the claim. Then go to step 2.

4. Publish the run: /api/v2/runs/RUN/publish with {}
Tell me the view_url in the reply.`)
}
