package calllog

import (
	"testing"

	"mcpcall/cmd/internal/secret"
)

func TestErrorLineHasTheCause(t *testing.T) {
	recorder := Recorder{Secrets: new(secret.Masker), LogsErrors: true}
	for _, c := range []struct{ text, want string }{
		{"Error:\nfile missing\nat frame", "Error: file missing"},
		{"Invalid arguments: [\n {\n \"message\": \"Required\"\n }\n]", "Invalid arguments: Required"},
		{
			"1 validation error for t\npath\n  Field required [type=missing, input_value={'a': 1}]",
			"1 validation error for t: path Field required",
		},
		{`{"errors":[{"message":"nope"}]}`, "nope"},
		{
			"POST https://hooks.example.com/services/T0A1B2C3D/B9Z8Y7X6W/q7Rk2LmP9sXv4TzB8nWc1YdF failed",
			"POST https://hooks.example.com/services/T0A1B2C3D/B9Z8Y7X6W/*** failed",
		},
	} {
		if got := recorder.errorLine(c.text); got != c.want {
			t.Errorf("%q\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}
