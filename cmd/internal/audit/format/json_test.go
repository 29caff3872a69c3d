package format

import (
	"strings"
	"testing"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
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

func TestTextIsEscapedAsInOtherOutput(t *testing.T) {
	for _, name := range []string{
		"<a>&",
		"\b\f\x00\x1b\x7f\r\n\t",
		"\u2028\u2029\u202e",
		"\xff\ufffd\xe2\x80",
		`\b\\f\u2028\ufffd"`,
		"\\\b",
	} {
		result := audit.Result{Gaps: []audit.Gap{{Server: name}}}
		want := render.SafeJSON(jsonrpc.Quote(name))
		if got := JSON(result); !strings.Contains(got, `"server":`+want) {
			t.Errorf("want %s in %s", want, got)
		}
		if got := SARIF(result, "1"); !strings.Contains(got, `"name":`+want) {
			t.Errorf("want %s in %s", want, got)
		}
	}
}
