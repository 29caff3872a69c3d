package arguments

import (
	"flag"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/secret"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

func TestAKeyNestsAndItsMisspellingIsRefused(t *testing.T) {
	wrappers := []string{`@`, `{"allOf":[@]}`, `{"anyOf":[{"type":"null"},@]}`, `{"oneOf":[{"required":["_0"]},@]}`}
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.StringMatching(`[a-c][a-cA-C_-]{0,4}`), 1, 4).Draw(t, "names")
		parameters, want := `{"type":"integer"}`, "3"
		for i := len(names) - 1; i >= 0; i-- {
			object := `{"properties":{"` + names[i] + `":` + parameters + "}}"
			parameters = strings.Replace(rapid.SampledFrom(wrappers).Draw(t, "wrapper"), "@", object, 1)
			want = `{"` + names[i] + `":` + want + "}"
		}
		send := func() (string, error) {
			given, err := Reader{Secrets: new(secret.Masker)}.Read(None, []string{strings.Join(names, ".") + "=3"})
			if err != nil {
				t.Fatal(err)
			}
			return given.JSON(schema.New(gjson.Parse(parameters)), func(warning string) { t.Error(warning) })
		}
		if got, err := send(); got != want {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
		name := &names[rapid.IntRange(0, len(names)-1).Draw(t, "level")]
		*name = rapid.SampledFrom([]string{strings.ToUpper(*name), *name + "_", "-" + *name}).Draw(t, "misspelt")
		if got, err := send(); err == nil || !strings.Contains(err.Error(), "is spelt") {
			t.Fatalf("%q gave %s, %v", names, got, err)
		}
	})
}
