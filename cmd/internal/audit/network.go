package audit

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/launcher"
)

// seenTransport returns the transport that the server at a URL was seen to use, or "".
func (s *Server) seenTransport() string {
	if s.Live != nil && !s.Address.Bridged {
		return s.Live.Transport
	}
	return s.Address.Probe.Transport
}

// transport returns the best word for a server's transport, beyond any bridge.
func (s *Server) transport() string {
	switch {
	case s.Address == nil:
		return s.Transport
	case s.Address.IsGuess:
		return cmp.Or(s.seenTransport(), s.Address.Transport)
	}
	return s.Address.Transport
}

func checkSSE(_ *Facts, s *Server) verdict {
	address := s.Address
	if address == nil {
		return passed(config.Stdio, "it is a child process, on stdio")
	}
	isGuess := address.IsGuess && s.seenTransport() == ""
	through := ""
	if address.Bridged {
		through = " through mcp-remote"
	}
	switch {
	case s.transport() == config.SSE:
		finding := Finding{
			Line:    address.Line,
			Message: "it uses HTTP+SSE" + through,
			Fix:     "point the entry at the server's Streamable HTTP endpoint, which is usually /mcp",
		}
		switch {
		case isGuess:
			finding.Message = "its URL ends in /sse, so it most likely uses HTTP+SSE" + through
		case address.Bridged && !address.IsGuess:
			finding.Fix += ", and drop --transport"
		case !address.IsGuess && s.File != "":
			finding.Fix += ", and give it the client's type for that"
		}
		return found(finding)
	case !isGuess:
		return passed(config.HTTP, "it uses Streamable HTTP"+through)
	}
	advice := cmp.Or(s.NotLive, "--live tells which answers")
	v := unchecked("the client would try Streamable HTTP and then HTTP+SSE; " + advice)
	if address.Bridged {
		v = unchecked("mcp-remote would try Streamable HTTP and HTTP+SSE; --transport http-only settles it")
	}
	v.label = "http or sse"
	return v
}

func checkPlainHTTP(_ *Facts, s *Server) verdict {
	address := s.Address
	switch {
	case address == nil, address.IsLocal, address.IsSocket, address.Scheme == "https":
		return verdict{}
	case address.Unknown != "":
		return unchecked(address.Unknown)
	default:
		return found(Finding{
			Line:    address.Line,
			Message: "it reaches " + address.Shown + " without encryption",
			Fix:     "write https:// in place of http://, or localhost if the server is on this machine",
		})
	}
}

// notLocal returns the verdict on exposure where there is no local URL to look at.
func notLocal(address *Address) (v verdict, applies bool) {
	switch {
	case address.Unknown != "":
		return unchecked(address.Unknown), true
	case address.IsSocket:
		return notApplicable("socket", "it is on a Unix socket, which neither the network nor a web page can reach"), true
	case address.IsLocal:
		return verdict{}, false
	case address.Scheme == "http" || address.Port != 443:
		// Such a URL is often this machine under another name.
		const advice = "if it is this machine, write localhost"
		return unchecked(address.Shown + " is no loopback address, and mcpcall looks up no name; " + advice), true
	}
	return notApplicable("remote", "it is a remote server, at "+address.Shown), true
}

func checkBindAddress(_ *Facts, s *Server) verdict {
	var v verdict
	for _, run := range s.Runs {
		v.checkListening(s, run)
	}
	if s.Address == nil {
		if len(v.findings)+len(v.gaps) == 0 {
			return passed("no port", "its entry opens no port to the network")
		}
		return v
	}
	ofURL, isNotLocal := notLocal(s.Address)
	if !isNotLocal {
		ofURL = checkListeners(s.Address)
	}
	ofURL.findings = append(ofURL.findings, v.findings...)
	ofURL.gaps = append(ofURL.gaps, v.gaps...)
	return ofURL
}

func checkListeners(address *Address) verdict {
	var open []string
	for _, listener := range address.Listeners {
		if listener.IsUnspecified() {
			open = append(open, "every interface ("+listener.String()+")")
		} else if !listener.IsLoopback() {
			open = append(open, listener.String())
		}
	}
	slices.Sort(open)
	switch {
	case address.ListenersUnknown != "":
		return unchecked(address.ListenersUnknown)
	case len(open) == 0:
		return passed("loopback", address.ShownPort+" is bound to loopback only")
	}
	bound := strings.Join(slices.Compact(open), " and ")
	return found(Finding{
		Line:    address.Line,
		Message: address.ShownPort + " is bound to " + bound,
		Fix:     "start the server so that it listens on 127.0.0.1, or in Docker publish it on 127.0.0.1",
		effort:  needsLookup,
	})
}

// checkListening finds what in a command opens a port beyond loopback.
func (v *verdict) checkListening(s *Server, run Run) {
	if c := run.Container; c != nil && !c.HostNetwork {
		// Inside its own network a server must listen everywhere, so only -p counts.
		for _, port := range c.Ports {
			published, isPrivate := run.valueOf(port.Text)
			v.checkPublished(s.LineOf(port.Index), published, isPrivate)
		}
		if c.AllPorts != nil {
			v.find(Finding{
				Line:    s.LineOf(c.AllPorts.Index),
				Message: "-P publishes the container's ports on every interface",
				Fix:     "name each port instead, as -p 127.0.0.1:PORT:PORT",
			})
		}
		return
	}
	for i, word := range run.Args {
		name, _, assigns := strings.Cut(word.Text, "=")
		if !strings.HasPrefix(name, "--") || !isListenName(name) {
			continue
		}
		if !assigns && i+1 == len(run.Args) {
			continue
		}
		if !assigns {
			word = run.Args[i+1]
		}
		value, isPrivate := run.valueOf(word.Text)
		if assigns {
			_, value, _ = strings.Cut(value, "=")
		}
		v.checkListenValue(s.LineOf(word.Index), name, value, isPrivate)
	}
	for _, setting := range run.Settings {
		if isListenName(setting.Name) {
			value, isPrivate := run.valueOf(setting.Value)
			v.checkListenValue(setting.Line, setting.Name, value, isPrivate)
		}
	}
}

// isListenName tells HOST and --mcp-host from DB_HOST, which a server connects to.
func isListenName(name string) bool {
	addressWords := []string{"host", "hostname", "bind", "listen", "addr", "address", "http"}
	serverWords := []string{"mcp", "fastmcp", "server", "http", "sse", "uvicorn", "bind", "listen", "host"}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' })
	last := len(words) - 1
	if last < 0 || !slices.Contains(addressWords, words[last]) {
		return false
	}
	return last == 0 || slices.Contains(serverWords, words[last-1])
}

func (v *verdict) checkListenValue(line int, name, value string, isPrivate bool) {
	host, port := cutPort(value)
	isOnlyPort := host == "" && port != ""
	isOpen := isOnlyPort || parseHost(host).IsUnspecified()
	switch {
	case isOpen && isPrivate:
		v.find(Finding{
			Line:    line,
			Message: name + " gets an address that means every interface, from a variable or a file",
			Fix:     "make that address 127.0.0.1",
		})
	case isOpen:
		replacement := "127.0.0.1" + port
		v.find(Finding{
			Line:        line,
			Message:     fmt.Sprintf("%s is %s, which means every interface", name, value),
			Fix:         "write " + replacement + " in place of " + value,
			Replacement: replacement,
		})
	case launcher.IsHidden(value):
		v.skip(name + " holds a variable that mcpcall cannot fill in")
	}
}

// cutPort splits an address before its port. port has its colon, or is "".
func cutPort(address string) (host, port string) {
	colon := strings.LastIndexByte(address, ':')
	isBareIPv6 := strings.Count(address, ":") > 1 && !strings.HasPrefix(address, "[")
	if colon < 0 || isBareIPv6 || !isNumber(address[colon+1:]) {
		return address, ""
	}
	return address[:colon], address[colon:]
}

// parseHost returns the IP address that host spells, or else the zero Addr.
func parseHost(host string) netip.Addr {
	address, _ := netip.ParseAddr(strings.Trim(host, "[]"))
	return address
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// checkPublished takes the value of docker's -p: [[ADDRESS:]PORT:]PORT.
func (v *verdict) checkPublished(line int, published string, isPrivate bool) {
	host, ports := "", published
	if parts := strings.Split(published, ":"); len(parts) > 2 {
		host = strings.Join(parts[:len(parts)-2], ":")
		ports = strings.Join(parts[len(parts)-2:], ":")
	} else if len(parts) == 1 {
		ports = ":" + published // the system chooses this machine's port
	}
	switch {
	case parseHost(host).IsLoopback():
	case launcher.IsHidden(published):
		v.skip("-p holds a variable that mcpcall cannot fill in")
	case isPrivate:
		v.find(Finding{
			Line:    line,
			Message: "-p, with its variable filled in, publishes the port beyond loopback",
			Fix:     "make it -p 127.0.0.1:PORT:PORT",
		})
	default:
		replacement := "127.0.0.1:" + ports
		v.find(Finding{
			Line:        line,
			Message:     "-p " + published + " publishes the port beyond loopback",
			Fix:         "write " + replacement + " in place of " + published,
			Replacement: replacement,
		})
	}
}

func checkOrigin(_ *Facts, s *Server) verdict {
	if s.Address == nil {
		return verdict{}
	}
	if v, isNotLocal := notLocal(s.Address); isNotLocal {
		return v
	}
	const fix = "have the server answer 403 where Origin is set and is not its own; its SDK may have a setting for that"
	status := s.Address.Probe.Status
	answered := fmt.Sprintf("%s answers a request from a foreign Origin with %d", s.Address.Shown, status)
	asksToRetry := status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	switch {
	case status == 0:
		return unchecked(s.Address.Probe.Unknown)
	case status == http.StatusForbidden:
		return passed("loopback", "it refuses a foreign Origin with 403")
	case status/100 == 2:
		return found(Finding{Line: s.Address.Line, Message: answered, Fix: fix})
	case status/100 == 4 && !asksToRetry:
		return found(Finding{
			Severity: Note,
			Line:     s.Address.Line,
			Message:  answered + ", which refuses it, but the protocol asks for 403",
			Fix:      fix,
			label:    "not 403",
		})
	}
	return unchecked(answered + ", which neither accepts nor refuses it")
}
