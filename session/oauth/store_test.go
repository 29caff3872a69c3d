package oauth

import (
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func storeOf(t *testing.T, grants ...grant) Store {
	store := Store(filepath.Join(t.TempDir(), "tokens.json"))
	wantError(t, store.update(t.Context(), func([]grant) []grant { return grants }), "")
	return store
}

func storeWith(t *testing.T, text string) Store {
	store := storeOf(t)
	wantError(t, os.WriteFile(string(store), []byte(text), 0o600), "")
	return store
}

func grantsIn(t *testing.T, store Store) []grant {
	grants, err := store.read()
	wantError(t, err, "")
	return grants
}

func textOf(t *testing.T, store Store) string {
	text, err := os.ReadFile(string(store))
	wantError(t, err, "")
	return string(text)
}

func unchanged(grants []grant) []grant { return grants }

func TestVersion1(t *testing.T) {
	sample := textOf(t, "../../testdata/formats/tokens-v1.json")
	want := []grant{{
		Issuer:        "https://id.test",
		Resource:      serverURL,
		Server:        serverURL,
		TokenEndpoint: tokenURL,
		Client:        client{ID: "fake-client", Secret: "fake-client-secret", Method: methodPost, Port: 8765},
		Scopes:        []string{"read", "write"},
		AccessToken:   "fake-access-token",
		RefreshToken:  "fake-refresh-token",
		Expiry:        time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC),
	}, {
		Issuer:        "https://id.test/tenant",
		Resource:      "https://other.test",
		Server:        "https://other.test/sse",
		TokenEndpoint: "https://id.test/tenant/token",
		Client:        client{ID: "https://app.test/client.json", Method: methodNone},
		AccessToken:   "fake-lasting-token",
	}}
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		store := storeWith(t, text)
		if got := grantsIn(t, store); !reflect.DeepEqual(got, want) {
			t.Errorf("read %+v", got)
		}
		wantError(t, store.update(t.Context(), unchanged), "")
		if textOf(t, store) != sample {
			t.Errorf("wrote %s", textOf(t, store))
		}
		w := newWeb()
		wantError(t, w.call(t, serverURL, Config{Store: store}), "")
		if !reflect.DeepEqual(grantsIn(t, store)[1], want[1]) {
			t.Error("a refresh changed another grant")
		}
		w.wantAsked(t, tokenURL, serverURL+" good")
	}
}

func TestVersion2(t *testing.T) {
	sample := textOf(t, "../../testdata/formats/tokens-v2.json")
	store := storeWith(t, sample)
	wantError(t, store.update(t.Context(), unchanged), "")
	if textOf(t, store) != sample {
		t.Errorf("wrote %s", textOf(t, store))
	}
	w := newWeb()
	var sent *http.Request
	w.before = func(request *http.Request) {
		if request.URL.String() == tokenURL {
			sent = request
			wantError(t, sent.ParseForm(), "")
		}
	}
	wantError(t, w.call(t, serverURL, Config{Store: store}), "")
	if sent.Header.Get("DPoP") == "" || sent.Form.Has("resource") || sent.Form.Get("client_id") != "fake-client" {
		t.Errorf("renewed with %v and %v", sent.Form, sent.Header)
	}
}

// A login that needs version 2 leaves the grants of version 1 as they were.
func TestVersion1GrowsInto2(t *testing.T) {
	store := storeWith(t, textOf(t, "../../testdata/formats/tokens-v1.json"))
	other := grantsIn(t, store)[1]
	w := newWeb()
	wantError(t, w.call(t, serverURL, Config{Store: store, Browse: w.browse, Fresh: true}), "")
	if !strings.Contains(textOf(t, store), `"version": 2`) || !reflect.DeepEqual(grantsIn(t, store)[0], other) {
		t.Errorf("wrote %s", textOf(t, store))
	}
}

func TestBadStoreIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		``: "damaged", `{}`: "damaged", `null`: "damaged", `[]`: "damaged", `{"version":1} x`: "damaged",
		`{"version":1,"grants":[null]}`:                                           "damaged",
		`{"version":1,"grants":[{"issuer":"a","resource":"b","expiry":"soon"}]}`:  "damaged",
		`{"version":2,"grants":[{"issuer":"a","resource":"b","dpopKey":"AA"}]}`:   "damaged",
		`{"version":2,"grants":[{"issuer":"a","resource":"b","dpopBound":true}]}`: "damaged",

		`{"grants":7,"version":3}`:                      "newer",
		`{"version":1}` + strings.Repeat(" ", maxStore): "limit of 16 MiB",
	} {
		store := storeWith(t, text)
		wantError(t, store.update(t.Context(), unchanged), want)
		if textOf(t, store) != text {
			t.Errorf("%.40q was overwritten", text)
		}
	}
}

func TestLockWaitEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := storeOf(t)
		unlock, err := store.lock(t.Context())
		wantError(t, err, "")
		wantError(t, store.update(t.Context(), unchanged), "another run has held it for 30s")
		unlock()
	})
}

func TestDraftOfAKilledRun(t *testing.T) {
	store := storeOf(t)
	wantError(t, os.WriteFile(string(store)+".new", []byte("half"), 0o600), "")
	wantError(t, store.update(t.Context(), unchanged), "")
	if left, _ := filepath.Glob(string(store) + "*"); len(left) != 2 {
		t.Errorf("left %q", left)
	}
}

// Servers on one host may all name it as their resource, and have different issuers.
func TestGrantsAreKeyedByIssuerAndResource(t *testing.T) {
	var grants []grant
	logIn := func(issuer, resource, server string) {
		const host = "https://mcp.test"
		grants = put(grants, grant{Issuer: issuer, Resource: host + resource, Server: host + server})
	}
	logIn("a", "", "/a")
	logIn("b", "", "/b")
	logIn("c", "/a", "/a/c")
	logIn("old", "/d", "/d")
	logIn("d", "/d", "/d")
	for path, issuer := range map[string]string{"/a": "a", "/b": "b", "/a/c": "c", "/a/else": "c", "/d": "d"} {
		if got := find(grants, mustParse("https://mcp.test"+path)).Issuer; got != issuer {
			t.Errorf("%s gets the token of %s", path, got)
		}
	}
}
