package report

import "testing"

// The first two digests are those that the Python tool's manual publishes. The third is from Python's json and hashlib.
func TestACardHasThePythonToolsDigest(t *testing.T) {
	for card, want := range map[Card]Text{
		`{"shape": "acp", "shape_version": 1, "agent": "@agentclientprotocol/claude-agent-acp@0.76.0", "model": "sonnet",
		  "name": "any", "skill": null, "cmd": "", "options": {}}`: "f7d3d713161b9956437730bcb3dab2b9972d57d5269d4d5c8d90e5764b44e0cc",
		`{"shape": "model", "shape_version": 1, "provider": "anthropic", "model": "claude-sonnet-5", "timeout": 570.0}`: "46c1bb1251e63906313c1dfaad1fcbdd99dcbb994a5a77cfbeb08ee4ed7056d0",
		`{"cmd": "é <&> \u2028 \\u2028\n", "options": {"b": "1", "a": ""}}`:                                             "ede843b285f94830ede50903dd3f33ca2cc096b1d4cf07872f45bb877e9c2167",
	} {
		if got := card.Digest(); got != want {
			t.Errorf("%s has the digest %s", card, got)
		}
	}
}
