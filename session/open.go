package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
	"mcpcall/session/transport"
)

// Error codes of the modern era.
const (
	codeHeaderMismatch     = -32020
	codeUnsupportedVersion = -32022
)

// maxOffered bounds how many revisions are read from a server's list.
const maxOffered = 100

var modernVersion = version{modern: true, revision: CurrentRevision}

// RevisionError reports that client and server have no revision in common.
type RevisionError struct {
	Wanted, Offered []string
}

func (e *RevisionError) Error() string {
	if len(e.Offered) == 0 {
		return "the server does not speak protocol revision " + strings.Join(e.Wanted, ", ")
	}
	return fmt.Sprintf("the server speaks protocol revision %s, not %s",
		strings.Join(e.Offered, ", "), strings.Join(e.Wanted, ", "))
}

// HandshakeError reports a server that answered its opening request with an error.
type HandshakeError struct {
	Method string
	Err    *jsonrpc.Error
}

func (e *HandshakeError) Error() string {
	return fmt.Sprintf("the server refused %s: %v", e.Method, e.Err)
}

func (e *HandshakeError) Unwrap() error { return e.Err }

// outcome is how an opening request ended.
type outcome struct {
	result gjson.Result
	err    error
}

// rpcError returns the JSON-RPC error that the server answered with, or nil.
func (o outcome) rpcError() *jsonrpc.Error {
	rpcErr, _ := errors.AsType[*jsonrpc.Error](o.err)
	return rpcErr
}

// hasCode reports whether err is a JSON-RPC error with the given code.
func hasCode(err error, code int64) bool {
	rpcErr, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && rpcErr.Code == code
}

// offered returns the revisions that the server named in its result or error.
func (o outcome) offered() []string {
	list := o.result.Get("supportedVersions")
	if rpcErr := o.rpcError(); rpcErr != nil {
		list = gjson.Get(rpcErr.Data, "supported")
	}
	var revisions []string
	for revision := range list.Values() {
		if revision.Type != gjson.Null && len(revisions) < maxOffered {
			revisions = append(revisions, revision.String())
		}
	}
	return revisions
}

func (o outcome) offersCurrent() bool { return slices.Contains(o.offered(), CurrentRevision) }

func (s *Session) open(ctx context.Context) error {
	pinned := s.options.Protocol
	if pinned != Auto && pinned != Legacy && !slices.Contains(Revisions(), pinned) {
		return fmt.Errorf("unknown protocol revision %q", pinned)
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	conn, _ := s.current()
	if others, isShared := conn.(shared); isShared {
		return s.join(ctx, others)
	}
	child, isProcess := conn.(process)
	const asked = "it was asked for"
	switch {
	case pinned == CurrentRevision:
		return s.beginModern(ctx, s.discover(ctx), asked)
	case pinned == Legacy:
		return s.beginLegacy(ctx, s.initialize(ctx, s.options.Identity.Revision), "the handshake was asked for")
	case pinned != Auto:
		return s.beginLegacy(ctx, s.initialize(ctx, pinned), asked)
	case isProcess:
		return s.detectOnStdio(ctx, child)
	case conn.Kind() == transport.SSE:
		return s.beginLegacy(ctx, s.initialize(ctx, s.options.Identity.Revision), "HTTP+SSE needs the handshake")
	}
	return s.followProbe(ctx, s.discover(ctx))
}

// wanted returns the revisions that the options allow.
func (s *Session) wanted() []string {
	switch s.options.Protocol {
	case Auto:
		return Revisions()
	case Legacy:
		return Revisions()[1:]
	}
	return []string{s.options.Protocol}
}

func (s *Session) discover(ctx context.Context) outcome {
	result, err := s.exchange(ctx, modernVersion, call{method: "server/discover"})
	return outcome{result.Result, err}
}

func (s *Session) initialize(ctx context.Context, revision string) outcome {
	params := jsonrpc.Object{
		{Name: "protocolVersion", Value: jsonrpc.Quote(revision)},
		{Name: "capabilities", Value: s.capabilities().String()},
		{Name: "clientInfo", Value: s.clientInfo()},
	}
	result, err := s.exchange(ctx, version{}, call{method: "initialize", params: params})
	return outcome{result.Result, err}
}

func (s *Session) clientInfo() string {
	if info := s.options.Identity.ClientInfo; info != "" {
		return info
	}
	clientVersion := cmp.Or(s.options.ClientVersion, "unknown")
	return `{"name":"mcpcall","version":` + jsonrpc.Quote(clientVersion) + "}"
}

// beginModern starts a session from the outcome of server/discover.
func (s *Session) beginModern(ctx context.Context, discovery outcome, reason string) error {
	if discovery.err != nil && discovery.offersCurrent() {
		discovery = s.discover(ctx) // it refused the revision, yet lists it
	}
	switch {
	case discovery.err != nil && discovery.rpcError() == nil:
		return discovery.err
	case discovery.err != nil && discovery.offersCurrent(), hasCode(discovery.err, codeHeaderMismatch):
		return &HandshakeError{"server/discover", discovery.rpcError()}
	case !discovery.offersCurrent():
		return &RevisionError{s.wanted(), discovery.offered()}
	}
	identity := discovery.result.Get("_meta." + gjson.Escape(metaPrefix+"serverInfo"))
	if !identity.Exists() {
		identity = discovery.result.Get("serverInfo") // where drafts of the revision had it
	}
	s.setServer(modernVersion, discovery.result, identity, reason)
	s.server.Offered = discovery.offered()
	return nil
}

// beginLegacy completes the handshake from the outcome of initialize.
func (s *Session) beginLegacy(ctx context.Context, handshake outcome, reason string) error {
	switch {
	case len(handshake.offered()) > 0 && handshake.err != nil:
		return &RevisionError{s.wanted(), handshake.offered()}
	case handshake.rpcError() != nil:
		return &HandshakeError{"initialize", handshake.rpcError()}
	case handshake.err != nil:
		return handshake.err
	}
	revision := handshake.result.Get("protocolVersion").String()
	if revision == "" {
		wanted := s.wanted()
		revision = wanted[len(wanted)-1]
		s.fault(topic.Revision, "the server named no protocolVersion; assuming "+revision)
	}
	if !slices.Contains(s.wanted(), revision) {
		return &RevisionError{s.wanted(), []string{revision}}
	}
	if revision == CurrentRevision {
		const format = "the server answered initialize with %s, which has no handshake; assuming %s"
		s.fault(topic.Revision, fmt.Sprintf(format, revision, newestLegacy))
		revision = newestLegacy
	}
	identity := handshake.result.Get("serverInfo")
	s.setServer(version{revision: revision}, handshake.result, identity, reason)
	s.server.Offered = []string{revision}
	if err := s.notify(ctx, "notifications/initialized"); err != nil {
		return err
	}
	return s.setLogLevel(ctx)
}

// setServer records the negotiated version, and what the server said of itself.
func (s *Session) setServer(chosen version, result, identity gjson.Result, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version = chosen
	s.server = Server{
		Name:         identity.Get("name").String(),
		Version:      identity.Get("version").String(),
		Instructions: result.Get("instructions").String(),
		Capabilities: result.Get("capabilities"),
		Revision:     chosen.revision,
		Reason:       reason,
		Transport:    s.conn.Kind(),
	}
}

// offers reports whether the server declared a capability, given as a path.
func (s *Session) offers(capability string) bool {
	declared := s.server.Capabilities.Get(capability)
	return declared.Type != gjson.Null && declared.Type != gjson.False
}

func (s *Session) offersExtension(name string) bool {
	return s.offers("extensions." + gjson.Escape(name))
}
