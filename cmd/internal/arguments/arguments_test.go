package arguments

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/secret"
)

func FuzzArguments(f *testing.F) {
	seeds := []string{
		"s=1.10", "n=1e3", "list=[1, 2]", "list=3", `o:={"a": [null]}`, "a=b=c",
		":=", "=", "k:=", "{", "\"\\=\x00", "é::=1", "s=\xff",
	}
	for _, seed := range seeds {
		f.Add(seed, "list=1")
	}
	const parameters = `{"properties":{"s":{"type":"string"},"n":{"type":"number"},` +
		`"b":{"type":"boolean"},"list":{"items":{"type":"integer"}}}}`
	f.Fuzz(func(t *testing.T, first, second string) {
		if strings.Contains(first, "=@") || strings.Contains(second, "=@") {
			t.Skip("it names a file")
		}
		assigned, err := Reader{Secrets: new(secret.Masker)}.Assignments("--arg", []string{first, second})
		var text string
		if err == nil {
			text, err = Arguments{`{"kept":1.10}`, assigned}.JSON(schema.New(gjson.Parse(parameters)), func(string) {})
		}
		if err != nil {
			if failure.Explain(err).Exit != failure.ExitUsage {
				t.Fatalf("not a usage error: %v", err)
			}
			return
		}
		var sent map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &sent); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		// The last word counts, and is a string unless the schema or := says otherwise.
		key, value, _ := strings.Cut(second, "=")
		var got string
		isTyped := strings.HasSuffix(key, ":") || key == "n" || key == "b" || key == "list"
		if !isTyped && (json.Unmarshal(sent[key], &got) != nil || got != value) {
			t.Fatalf("%q was sent as %s", second, text)
		}
		if !strings.Contains(first+second, "kept") && string(sent["kept"]) != "1.10" {
			t.Fatalf("--args did not survive in %s", text)
		}
	})
}
