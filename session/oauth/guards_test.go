package oauth

import (
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestEveryEndpointIsChecked(t *testing.T) {
	inProvider := func(old string) func(*web, string) {
		return func(w *web, bad string) {
			w.pages[providerURL] = strings.Replace(w.pages[providerURL], old, bad, 1)
		}
	}
	for place, plant := range map[string]func(*web, string){
		"challenge":         func(w *web, bad string) { w.challenge = `Bearer resource_metadata="` + bad + `"` },
		"resource redirect": func(w *web, bad string) { w.pages[resourceURL] = "-> " + bad },
		"issuer":            func(w *web, bad string) { w.pages[resourceURL] = resourceDocument(serverURL, bad) },
		"issuer redirect":   func(w *web, bad string) { w.pages[providerURL] = "-> " + bad },
		"authorization":     inProvider("https://id.test/authorize"),
		"registration":      inProvider("https://id.test/register"),
		"token":             inProvider(tokenURL),
	} {
		for _, start := range []string{
			"http://id.test", "ftp://id.test", "file://", "javascript:alert(1)//", "https://user@id.test",
			"http://127.0.0.1", "https://127.0.0.2", "https://LOCALHOST.", "https://app.localhost",
			"https://[::1]", "https://[::1%25lo]", "https://[::ffff:127.0.0.1]",
			"https://0.0.0.0", "https://[::]", "https://127.1", "https://2130706433", "https://0x7f000001",
			"https://ｌocal\u00adhost", "https://127。0。0。1",
		} {
			t.Run(place+" "+start, func(t *testing.T) {
				w := newWeb()
				plant(w, start+"/bad")
				wantError(t, w.call(t, serverURL, Config{Browse: w.browse}), "refused the endpoint")
				isBad := func(asked string) bool { return strings.Contains(asked, "/bad") }
				if len(w.browsed) > 0 || slices.ContainsFunc(w.asked, isBad) {
					t.Errorf("asked for %q, and browsed %v", w.asked, w.browsed)
				}
			})
		}
	}
}

func TestEndpointsOfALocalServer(t *testing.T) {
	local := New(mustParse("http://localhost:1/mcp"), newWeb(), Config{})
	for address, want := range map[string]string{
		"http://127.0.0.1:2/token": "", "http://[::1]/token": "", tokenURL: "",
		"http://id.test/token":      "not encrypted",
		"http://localhost.id.test/": "not encrypted",
		"http://app.localhost/":     "not encrypted",
	} {
		_, err := local.endpoint(address)
		wantError(t, err, want)
	}
}

func TestNoTokenInPlainText(t *testing.T) {
	w := newWeb()
	w.challenge = `Bearer resource_metadata="` + resourceURL + `"`
	w.pages[resourceURL] = resourceDocument("http://mcp.test/mcp", "https://id.test")
	wantError(t, w.call(t, "http://mcp.test/mcp", Config{Browse: w.browse}), "not encrypted")
	w.wantAsked(t, "http://mcp.test/mcp")
}

func TestBounds(t *testing.T) {
	for _, place := range []string{resourceURL, providerURL, "https://id.test/register", tokenURL} {
		w := newWeb()
		w.pages[place] += strings.Repeat(" ", maxDocument-len(w.pages[place]))
		wantError(t, w.call(t, serverURL, Config{Browse: w.browse}), "")
		w.pages[place] += " "
		wantError(t, w.call(t, serverURL, Config{Browse: w.browse}), "larger than the limit of 1 MiB")
		w.pages[place] = "-> " + place
		want := "refused a redirect"
		if strings.Contains(place, "well-known") { // only a GET may be redirected
			want = "more than 5 redirects"
		}
		wantError(t, w.call(t, serverURL, Config{Browse: w.browse}), want)
	}
	for _, place := range []string{resourceURL, providerURL, tokenURL} {
		synctest.Test(t, func(t *testing.T) {
			w := newWeb()
			start := time.Now()
			w.pages[place] = "stall"
			config := Config{ClientCredentials: true, ClientID: "ci", ClientSecret: "secret"}
			wantError(t, w.call(t, serverURL, config), "within the limit of 15s")
			if took := time.Since(start); took != requestWait {
				t.Errorf("gave up after %s", took)
			}
		})
	}
}

func TestTokenStaysWithItsResource(t *testing.T) {
	store := storeOf(t, grant{Issuer: "https://id.test", Resource: serverURL, AccessToken: "good"})
	for address, want := range map[string]bool{
		serverURL: true, serverURL + "/": true, serverURL + "/below?x=1": true, "https://MCP.test:443/mcp": true,
		serverURL + "2": false, "https://mcp.test/": false, "https://mcp.test/MCP": false,
		serverURL + "/../other": false, serverURL + "/%2e%2e/other": false, "https://mcp.test/other/..%2fmcp": false,
		"http://mcp.test/mcp":       false,
		"https://mcp.test:8443/mcp": false,
		"https://sub.mcp.test/mcp":  false,
		"https://id.test/mcp":       false,
	} {
		// As after a redirect, and as the server that was named.
		for _, server := range []string{serverURL, address} {
			tokens := New(mustParse(server), newWeb(), Config{Store: store})
			status, err := send(t.Context(), tokens, http.MethodPost, address)
			if err != nil || (status == http.StatusOK) != want {
				t.Errorf("%s from %s: %d, %v", address, server, status, err)
			}
		}
	}
}

func TestStreamLendsItsTokenToOneAddress(t *testing.T) {
	w := newWeb()
	store := storeOf(t, grant{Issuer: "https://id.test", Resource: serverURL, AccessToken: "good"})
	tokens := New(mustParse(serverURL), w, Config{Store: store})
	requests := []string{"POST /messages", "GET /mcp", "POST /messages", "POST /redirected", "POST /messages"}
	for _, request := range requests {
		method, path, _ := strings.Cut(request, " ")
		_, err := send(t.Context(), tokens, method, "https://mcp.test"+path)
		wantError(t, err, "")
	}
	w.wantAsked(t,
		"https://mcp.test/messages",
		serverURL+" good",
		"https://mcp.test/messages good",
		"https://mcp.test/redirected",
		"https://mcp.test/messages good",
	)
}

func TestCallbackIsOnLoopback(t *testing.T) {
	for _, host := range []string{"", "localhost"} {
		redirect, err := listen(Settings{CallbackHost: host}, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, listener := range redirect.listeners {
			if address := listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() {
				t.Errorf("listens on %s", address)
			}
		}
		redirect.close()
	}
	for _, host := range []string{"0.0.0.0", "::", "id.test", "app.localhost"} {
		_, err := listen(Settings{CallbackHost: host}, 0)
		wantError(t, err, "is not this machine")
	}
}
