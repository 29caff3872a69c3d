package clitest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	programs["browser"] = browser   // browser [idle|slow|forge] URL
	programs["together"] = together // together COUNT PROGRAM...
}

type authorityKey struct{}

func authorityOf(ts *testscript.TestScript) *authority { return ts.Value(authorityKey{}).(*authority) }

// TestAuth runs the scripts in which the mock at $URL wants a token from the
// authority at $ISSUER. They have $STORE, $BROWSER, the commands serve, exits,
// ok, fails, is and fill of runScripts, and:
//
//	set NAME=VALUE...   change the authority's settings
//	flow EVENT...       what the authority did in the last run; "asked" has the details
//	expire              make the stored tokens look old
//	revoke KIND...      the authority forgets its access or refresh tokens
//	key KIND FORM FILE  write a private key, which the authority then trusts
//	port busy|free      a port on 127.0.0.1, in $PORT
//	mode FILE OCTAL
//	discreet FILE...    no secret is in these; every run's output is checked unasked
func TestAuth(t *testing.T) {
	t.Parallel()
	defaults := setting{era: "both", transport: "json"}
	// watched records what the authority does in a run, and checks the output for secrets.
	watched := func(run func(*testscript.TestScript, []string)) scriptCommand {
		return command(1, func(ts *testscript.TestScript, args []string) {
			authorityOf(ts).locked(func(a *authority) { a.events = nil })
			run(ts, args)
			authorityOf(ts).locked(func(a *authority) {
				ts.Check(os.WriteFile(workFile(ts, "asked"), []byte(strings.Join(a.events, "\n")), 0o666))
			})
			discreet(ts, []string{"stdout", "stderr"})
		})
	}
	runInPools(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script", "auth"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup:               func(env *testscript.Env) error { return setUpAuth(env, defaults) },
		Cmds: map[string]scriptCommand{
			"serve":    command(0, defaults.serve),
			"exits":    watched(defaults.exits),
			"ok":       watched(defaults.ok),
			"fails":    watched(defaults.fails),
			"is":       command(2, is),
			"fill":     command(1, fill),
			"set":      command(1, setAuthority),
			"flow":     command(0, flow),
			"expire":   command(0, expire),
			"revoke":   command(1, revoke),
			"key":      command(3, writeKey),
			"port":     command(1, choosePort),
			"mode":     command(2, hasMode),
			"discreet": command(1, discreet),
		},
	})
}

// setUpAuth starts a script's authority, and the mock that it guards.
func setUpAuth(env *testscript.Env, defaults setting) error {
	a := newAuthority()
	mock := newHost(env.WorkDir + "/")
	mock.Config.Handler = a.guard(mock)
	issuer := httptest.NewUnstartedServer(a)
	a.issuer = "http://" + issuer.Listener.Addr().String()
	a.origin = "http://" + mock.Listener.Addr().String()
	a.onLag = func() { check(os.WriteFile(mock.files+recordFile, []byte("lagging\n"), 0o666)) } // for "signal"
	mock.Start()
	issuer.Start()
	all := hosts{"URL": mock}
	env.Values[hostsKey{}] = all
	env.Values[authorityKey{}] = a
	env.Defer(all.close)
	env.Defer(issuer.Close)

	home := setFolders(env)
	config := home + "/Library/Application Support" // where macOS looks too
	env.Setenv("XDG_CONFIG_HOME", config)
	env.Setenv("APPDATA", config)
	env.Setenv("STORE", config+"/mcpcall/tokens.json")
	env.Setenv("URL", a.origin+"/mcp")
	env.Setenv("URL_ORIGIN", a.origin)
	env.Setenv("ISSUER", a.issuer)
	env.Setenv("BROWSER", "browser")
	env.Setenv("MCPCALL_WAIT", "20")
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	return errors.Join(os.Mkdir(home, 0o777), defaults.writeScript(mock.files, nil))
}

func setAuthority(ts *testscript.TestScript, assignments []string) {
	authorityOf(ts).locked(func(a *authority) {
		for _, assignment := range assignments {
			name, value, _ := strings.Cut(assignment, "=")
			if !slices.Contains(strings.Fields(authoritySettings), name) {
				ts.Fatalf("unknown setting %q", name)
			}
			a.settings[name] = value
		}
	})
}

func flow(ts *testscript.TestScript, want []string) {
	var got []string
	for line := range strings.Lines(ts.ReadFile("asked")) {
		got = append(got, strings.Fields(line)[0])
	}
	if !slices.Equal(got, want) {
		ts.Fatalf("the authority did %q", got)
	}
}

func expire(ts *testscript.TestScript, _ []string) {
	expiry := regexp.MustCompile(`"expiry": "\d{4}`)
	text := ts.ReadFile(ts.Getenv("STORE"))
	if !expiry.MatchString(text) {
		ts.Fatalf("the store has no expiry")
	}
	ts.Check(os.WriteFile(ts.Getenv("STORE"), []byte(expiry.ReplaceAllString(text, `"expiry": "2001`)), 0o600))
	revoke(ts, []string{"access"})
}

func revoke(ts *testscript.TestScript, kinds []string) {
	authorityOf(ts).locked(func(a *authority) {
		for value, each := range a.issued {
			if slices.Contains(kinds, each.kind) {
				delete(a.issued, value)
			}
		}
	})
}

func writeKey(ts *testscript.TestScript, args []string) {
	var key crypto.Signer
	var err error
	switch args[0] {
	case "RSA":
		key, err = rsa.GenerateKey(rand.Reader, 2048)
	case "Ed25519":
		_, key, err = ed25519.GenerateKey(rand.Reader)
	default:
		curves := map[string]elliptic.Curve{
			"P-224": elliptic.P224(),
			"P-256": elliptic.P256(),
			"P-384": elliptic.P384(),
			"P-521": elliptic.P521(),
		}
		key, err = ecdsa.GenerateKey(curves[args[0]], rand.Reader)
	}
	ts.Check(err)
	var text []byte
	block := &pem.Block{Type: "PRIVATE KEY"}
	switch args[1] {
	case "pkcs1":
		block.Type = "RSA PRIVATE KEY"
		block.Bytes = x509.MarshalPKCS1PrivateKey(key.(*rsa.PrivateKey))
	case "sec1": // as openssl ecparam writes it
		text = pem.EncodeToMemory(&pem.Block{Type: "EC PARAMETERS", Bytes: []byte{6, 0}})
		block.Type = "EC PRIVATE KEY"
		block.Bytes, err = x509.MarshalECPrivateKey(key.(*ecdsa.PrivateKey))
	default:
		block.Bytes, err = x509.MarshalPKCS8PrivateKey(key)
	}
	text = append(text, pem.EncodeToMemory(block)...)
	if args[1] == "notepad" {
		text = []byte("\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n"))
	}
	ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(args[2]), text, 0o600)))
	authorityOf(ts).locked(func(a *authority) { a.key = key.Public() })
}

// choosePort looks below the range from which the system hands out ports, so
// that a free one stays free.
func choosePort(ts *testscript.TestScript, args []string) {
	issuer, err := url.Parse(ts.Getenv("ISSUER"))
	ts.Check(err)
	own, err := strconv.Atoi(issuer.Port()) // differs from script to script
	ts.Check(err)
	for port := 10000 + own%20000; port < 32000; port++ {
		if listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			ts.Setenv("PORT", strconv.Itoa(port))
			ts.Defer(func() { _ = listener.Close() })
			if args[0] == "free" {
				ts.Check(listener.Close())
			}
			return
		}
	}
	ts.Fatalf("no port is free")
}

func hasMode(ts *testscript.TestScript, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if got := fmt.Sprintf("%04o", info.Mode().Perm()); got != args[1] {
		ts.Fatalf("%s has mode %s", args[0], got)
	}
}

func discreet(ts *testscript.TestScript, files []string) {
	authorityOf(ts).locked(func(a *authority) {
		for _, file := range files {
			for _, secret := range append(a.clientSecrets, secretPrefix) {
				if strings.Contains(ts.ReadFile(file), secret) {
					ts.Fatalf("%s shows the secret %s", file, secret)
				}
			}
		}
	})
}

// browser is a user who agrees to everything. It writes its arguments to the
// file "browsed", a line each.
func browser() {
	work := os.Getenv("WORK")
	address := strings.TrimPrefix(os.Args[len(os.Args)-1], "--app=")
	check(os.WriteFile(filepath.Join(work, "browsed"), []byte(strings.Join(os.Args[1:], "\n")+"\n"), 0o666))
	check(os.WriteFile(filepath.Join(work, "browser.env"), []byte(strings.Join(os.Environ(), "\n")), 0o666))
	visit := func(address string, want int) {
		response, err := http.Get(address)
		check(err)
		check(response.Body.Close())
		if response.StatusCode != want {
			check(errors.New(response.Status))
		}
	}
	switch os.Args[1] {
	case "idle": // the program "signal" watches this file
		check(os.WriteFile(filepath.Join(work, recordFile), []byte("browsing\n"), 0o666))
		return
	case "slow":
		time.Sleep(9 * time.Second)
	case "forge":
		page, err := url.Parse(address)
		check(err)
		back := page.Query().Get("redirect_uri")
		visit(back+"?code=forged&state=wrong", http.StatusBadRequest)
		visit(back+"?error=access_denied", http.StatusBadRequest)
		visit(back+"/../favicon.ico", http.StatusNotFound)
	}
	visit(address, http.StatusOK)
}

// together runs COUNT copies of PROGRAM at once, and fails if any does.
func together() {
	count, err := strconv.Atoi(os.Args[1])
	check(err)
	var copies []*exec.Cmd
	for range count {
		program := commandWithStdio(os.Args[2:])
		check(program.Start())
		copies = append(copies, program)
	}
	for _, program := range copies {
		err = errors.Join(err, program.Wait())
	}
	check(err)
}
