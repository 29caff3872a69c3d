package stats

import "testing"

func TestPatternKeepsTheSentence(t *testing.T) {
	for message, want := range map[string]string{
		"Access denied - path outside allowed directories: /etc/x not in /srv": "Access denied - path outside " +
			"allowed directories: … not in …",
		"Entity 'Ada Lovelace' not found.":       "Entity … not found.",
		"HTTP 404 for https://example.com/a":     "HTTP 404 for …",
		"MCP error -32602: row 17 of (a.csv)":    "MCP error -32602: row … of …",
		"can't parse request 9f2c1e, it's empty": "can't parse request … it's empty",
		"requests.exceptions.Timeout":            "requests.exceptions.Timeout",
		`it says "never closed`:                  "it says …",
	} {
		if got := pattern(message); got != want {
			t.Errorf("%s\n got %s\nwant %s", message, got, want)
		}
	}
}
