package gather

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

// endpoint is a local URL that is yet to be probed.
type endpoint struct {
	address  *audit.Address
	url      *url.URL
	header   http.Header
	loopback []netip.Addr // the only addresses that may be dialed
	// lacksHeaders is set if a header was left out for the variable in it.
	lacksHeaders bool
}

// loopbackFor returns the addresses that reach host, if it can only mean this
// machine. No name is looked up: one that resolves to loopback now may resolve
// elsewhere a moment later. To connect to 0.0.0.0 is to connect to loopback.
func loopbackFor(host string) []netip.Addr {
	ipv4, ipv6 := netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return []netip.Addr{ipv4, ipv6}
	}
	address, _ := netip.ParseAddr(host)
	address = address.Unmap()
	switch {
	case address.IsLoopback():
		return []netip.Addr{address}
	case address == netip.IPv4Unspecified():
		return []netip.Addr{ipv4}
	case address == netip.IPv6Unspecified():
		return []netip.Addr{ipv6}
	}
	return nil
}

// locate fills in s.Address from a URL as it is written. A local one is queued for Probe.
func (g *Gatherer) locate(s *audit.Server, written string, headers []config.Setting) {
	address := s.Address
	expansion, expandErr := s.Expand(written, g.inputs)
	text := expansion.Value
	// The start of a URL tells much, even where a token further on is not set.
	scheme, host := schemeAndHost(strings.TrimSpace(text))
	if launcher.IsHidden(scheme + host) {
		address.Unknown = explainUnexpanded(s, expandErr)
		return
	}
	if strings.EqualFold(scheme, "unix") {
		address.IsSocket = true
		return
	}
	origin, isValid := parseHTTPURL(scheme + "://" + host)
	whole, wholeErr := url.Parse(strings.TrimSpace(text))
	if !isValid || expandErr == nil && wholeErr != nil {
		address.Unknown = "its URL is no valid http or https one"
		return
	}
	port, err := portOf(origin)
	if err != nil {
		address.Unknown = "its URL has no valid port"
		return
	}
	address.Scheme = origin.Scheme
	address.Port = port
	address.Shown = origin.Host
	address.ShownPort = "port " + strconv.Itoa(int(port))
	shownScheme, shownHost := schemeAndHost(strings.TrimSpace(expansion.Shown))
	if shownScheme != scheme || shownHost != host {
		address.Shown = "the address in its variable"
		address.ShownPort = "the port in its variable"
	}
	if address.IsGuess && config.LooksLikeSSE(text) {
		address.Transport = config.SSE
	}

	loopback := loopbackFor(origin.Hostname())
	if len(loopback) == 0 {
		return
	}
	address.IsLocal = true
	g.ports = append(g.ports, address)
	switch {
	case expandErr != nil:
		address.Probe.Unknown = explainUnexpanded(s, expandErr)
	case expansion.IsPrivate && !g.SendsVariables:
		address.Probe.Unknown = "its URL holds a variable, which only --live sends"
	default:
		local := endpoint{address: address, url: whole, loopback: loopback}
		local.header, local.lacksHeaders = g.headersOf(s.Entry, headers)
		g.local = append(g.local, local)
	}
}

// schemeAndHost reads the start of a URL that may not parse as a whole. host has its port.
func schemeAndHost(text string) (scheme, host string) {
	scheme, rest, _ := strings.Cut(text, "://")
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	return scheme, authority[strings.LastIndexByte(authority, '@')+1:]
}

func parseHTTPURL(text string) (parsed *url.URL, isValid bool) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" {
		return nil, false
	}
	return parsed, parsed.Scheme == "http" || parsed.Scheme == "https"
}

func portOf(origin *url.URL) (uint16, error) {
	defaultPort := "80"
	if origin.Scheme == "https" {
		defaultPort = "443"
	}
	port, err := strconv.ParseUint(cmp.Or(origin.Port(), defaultPort), 10, 16)
	return uint16(port), err
}

// explainUnexpanded says why a URL still holds a variable. err is from expanding it, or nil.
func explainUnexpanded(s *audit.Server, err error) string {
	if fileErr, ok := errors.AsType[*textfile.Error](err); ok {
		return "for its URL, " + strings.TrimPrefix(fileErr.Cause, "server "+s.Name+": ")
	}
	return "its URL holds a variable that mcpcall cannot fill in"
}

// headersOf leaves out what cannot or may not be sent. If the server needs that, it
// refuses the request without an Origin too, and the probe says so.
func (g *Gatherer) headersOf(entry config.Entry, settings []config.Setting) (header http.Header, withholds bool) {
	header = http.Header{}
	for _, setting := range settings {
		expansion, err := entry.Expand(setting.Value, g.inputs)
		if (expansion.IsPrivate || err != nil) && !g.SendsVariables {
			withholds = true
			continue
		}
		value := strings.TrimSpace(expansion.Value)
		isValid := transport.IsHeaderName(setting.Name) && !strings.ContainsFunc(value, isControl)
		if err == nil && value != "" && isValid {
			header.Add(setting.Name, value)
		}
	}
	maps.Copy(header, g.headers)
	header.Del("Origin")
	header.Del(sessionHeader) // or the probe would end a session that is not its own
	return header, withholds
}

func isControl(r rune) bool { return r < ' ' || r == 0x7f }

// locateBridge gives s the address that mcp-remote connects to. It reads the command
// as it is written, to know which parts of the URL and the headers are variables.
func (g *Gatherer) locateBridge(s *audit.Server) {
	runs := launcher.ParseSure(s.Command)
	at := slices.IndexFunc(runs, func(run launcher.Run) bool { return run.Bridge != nil })
	if at < 0 {
		const reason = "a variable names mcp-remote, so its URL is not read"
		s.Address = &audit.Address{Line: s.Line, Bridged: true, Transport: config.HTTP, IsGuess: true, Unknown: reason}
		return
	}
	run := runs[at]
	bridge := run.Bridge
	address := &audit.Address{
		Line:      s.LineOf(bridge.URL.Index),
		Bridged:   true,
		Transport: config.HTTP,
		IsGuess:   true,
	}
	order := g.shown(s.Entry, bridge.Transport)
	if order == "http-only" {
		address.IsGuess = false
	} else if strings.HasPrefix(order, "sse-") {
		address.Transport = config.SSE
		address.IsGuess = false
	}
	localBefore, portsBefore := len(g.local), len(g.ports)
	s.Address = address
	g.locate(s, bridge.URL.Text, g.bridgeHeaders(s, bridge.Headers))
	if run.Elsewhere != "" && address.IsLocal {
		// It is not this machine's localhost, so take it out of the queues again.
		g.local = g.local[:localBefore]
		g.ports = g.ports[:portsBefore]
		reason := "its localhost is on the other side of " + run.Elsewhere
		address.ListenersUnknown = reason
		address.Probe.Unknown = reason
	}
}

// bridgeHeaders reads the values of --header. mcp-remote expands ${NAME} in them, once,
// from its own environment.
func (g *Gatherer) bridgeHeaders(s *audit.Server, lines []string) []config.Setting {
	room := 64 << 10 // more than a server takes, and a bound on what a config can multiply
	own := map[string]string{}
	if g.SendsVariables || s.OnCommandLine() {
		for _, setting := range s.Env {
			own[setting.Name] = setting.Value
		}
	}
	var headers []config.Setting
	for _, line := range lines {
		parts := strings.Split(line, "${")
		for i := 1; i < len(parts); i++ {
			name, rest, isClosed := strings.Cut(parts[i], "}")
			if value, isOwn := own[name]; isOwn && isClosed && len(value) <= room {
				room -= len(value)
				parts[i] = value + rest
			} else {
				parts[i] = "${" + parts[i]
			}
		}
		name, value, _ := strings.Cut(strings.Join(parts, ""), ":")
		headers = append(headers, config.Setting{Name: strings.TrimSpace(name), Value: value})
	}
	return headers
}
