package format

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/render"
)

func TestEmptyResultHasEmptyLists(t *testing.T) {
	const want = `{"servers":[],"findings":[],"notChecked":[],"unreadable":[],"ignored":0}`
	if got := JSON(audit.Result{}); got != want {
		t.Errorf("got %s", got)
	}
	const wantEnd = `"toolExecutionNotifications":[]}],"results":[]}]}` + "\n"
	if got := SARIF(audit.Result{}, "1"); !strings.HasSuffix(got, wantEnd) {
		t.Errorf("got %s", got)
	}
}

func TestNamesSurviveWithNothingInvisible(t *testing.T) {
	for _, name := range []string{
		"<a>&",
		"\b\f\x00\x1b\x7f\r\n\t",
		"\u2028\u2029\u202e",
		"\xff\ufffd\xe2\x80",
		`\b\\f\u2028\ufffd"`,
		"\\\b",
	} {
		result := audit.Result{Gaps: []audit.Gap{{Server: name}}}
		for path, report := range map[string]string{
			"notChecked.0.server": JSON(result),
			"runs.0.invocations.0.toolExecutionNotifications.0.locations.0.logicalLocations.0.name": SARIF(result, "1"),
		} {
			got := gjson.Get(report, path)
			if got.Str != string([]rune(name)) || render.SafeJSON(got.Raw) != got.Raw {
				t.Errorf("%q is written as %s", name, got.Raw)
			}
		}
	}
}
