// Package session speaks MCP to one server, in whichever protocol version
// ("revision") the server supports. The versions fall into two eras: legacy, up
// to 2025-11-25, begins with the initialize handshake; modern, from 2026-07-28,
// has stateless requests. Open detects the era, and callers need not know it.
//
// Params and results are JSON text, and are never re-encoded.
package session

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
	"mcpcall/session/transport"
)

// CurrentRevision is the newest protocol revision.
const CurrentRevision = "2026-07-28"

// Values of Options.Protocol, besides a revision.
const (
	Auto   = "auto"   // detect the era
	Legacy = "legacy" // shake hands, in any revision before CurrentRevision
)

// DefaultWait is Options.Wait where that is zero.
const DefaultWait = time.Minute

const newestLegacy = "2025-11-25"

// maxServerRequests bounds how many of the server's requests are answered at once.
const maxServerRequests = 32

// Revisions returns the protocol revisions that Open speaks, newest first.
func Revisions() []string {
	return []string{CurrentRevision, newestLegacy, "2025-06-18", "2025-03-26", "2024-11-05"}
}

// Options configure a Session. The zero value works. Callbacks may be nil, and
// are called from several goroutines.
type Options struct {
	Protocol      string        // Auto, Legacy or a revision; "" means Auto
	Wait          time.Duration // longest wait for one answer; progress restarts it
	ClientVersion string
	Logs          bool // ask the server for its log messages
	Input         Input
	Identity      Identity
	// ListsWithoutTasks declares tasks only where a call needs them, since a
	// server may list other tools to a client that has them.
	ListsWithoutTasks bool
	// Extensions are declared too, each without settings.
	Extensions []string

	OnWarning      func(transport.Warning) // called once for each topic
	OnProgress     func(Progress)
	OnNotification func(method string, params gjson.Result) // all but progress
	OnTask         func(id, status, message string)         // when either of the last two changes
	OnStderr       func(line string)
	OnTrace        func(outgoing bool, text string)
}

// Identity makes a session introduce itself as another client. What is left empty
// is mcpcall's own.
type Identity struct {
	ClientInfo   string // a JSON object
	Capabilities string // a JSON object, to which Input adds those that it lacks
	Revision     string // asked for in initialize, unless Options.Protocol names one
	AddsTasks    bool   // legacy calls may be tasks, although Capabilities are given
}

// Progress is a server's report on a request. Total is 0 where unknown.
type Progress struct {
	Done, Total float64
	Message     string
}

// Server is what a server said of itself on opening.
type Server struct {
	Name, Version string
	Instructions  string
	Capabilities  gjson.Result
	Revision      string   // the one in use
	Reason        string   // why that one, as a phrase
	Offered       []string // the revisions that the server named
	Transport     transport.Kind
}

// Session is an open connection to a server. Make one request at a time.
type Session struct {
	options Options
	dial    transport.Dialer
	server  Server
	clock   waitClock

	// life is cancelled by Close, which stops the work in the background.
	life       context.Context
	endLife    context.CancelFunc
	background sync.WaitGroup
	answering  chan struct{} // a semaphore for the server's requests
	taskNews   chan struct{} // holds a value when a task has changed

	cachedTools  atomic.Pointer[Listing]      // until the server says that they changed
	subscription atomic.Pointer[subscription] // the latest
	invalidTools map[string]error             // tools that cannot be called, and why

	mu      sync.Mutex // guards the fields below
	conn    transport.Conn
	version version
	lastID  int
	warned  map[string]bool
}

// version is a protocol version. It decides a request's _meta and HTTP headers.
type version struct {
	modern   bool
	revision string // "" until a legacy server has chosen one
}

// process is what a session needs of a *transport.Process beyond its Conn. It
// is an interface so that tests can detect versions on a fake clock.
type process interface {
	Unread() (count int, known bool)
	Stderr() []string
	DisownStderr(words ...string)
}

var _ process = (*transport.Process)(nil)

// Open connects to a server and negotiates the protocol version. If it fails,
// nothing is left running.
func Open(ctx context.Context, dial transport.Dialer, options Options) (*Session, error) {
	options.Protocol = cmp.Or(options.Protocol, Auto)
	options.Wait = cmp.Or(options.Wait, DefaultWait)
	options.Identity.Revision = cmp.Or(options.Identity.Revision, newestLegacy)
	s := &Session{
		options:      options,
		dial:         dial,
		answering:    make(chan struct{}, maxServerRequests),
		taskNews:     make(chan struct{}, 1),
		clock:        waitClock{limit: options.Wait},
		invalidTools: map[string]error{},
		warned:       map[string]bool{},
	}
	s.life, s.endLife = context.WithCancel(context.Background())
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Server returns what the server said of itself.
func (s *Session) Server() Server { return s.server }

// Close ends the session, and returns once nothing of the server is left running.
func (s *Session) Close() {
	s.endLife()
	s.background.Wait()
	if conn, _ := s.current(); conn != nil {
		conn.Close()
	}
}

func (s *Session) current() (transport.Conn, version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conn, s.version
}

// connect replaces the connection, if there is one, with a new one.
func (s *Session) connect(ctx context.Context) error {
	if old, _ := s.current(); old != nil {
		old.Close()
	}
	dialed := make(chan struct{}) // a server may speak before dial returns
	defer close(dialed)
	ctx, stop := s.clock.start(ctx, "the connection")
	defer stop()
	conn, err := s.dial(ctx, transport.Events{
		Message: func(message jsonrpc.Message) { s.receive(message, dialed) },
		Warning: s.reportOnce,
		Stderr:  s.options.OnStderr,
		Trace:   s.options.OnTrace,
		Hold:    s.clock.hold,
	})
	if err != nil {
		return explainTimeout(err, "the connection", nil)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conn = conn
	return nil
}

func (s *Session) receive(message jsonrpc.Message, dialed <-chan struct{}) {
	params := gjson.Parse(message.Params)
	switch {
	case message.IsRequest():
		s.serve(message, dialed)
	case message.Method == "notifications/progress":
		s.clock.restart()
		if s.options.OnProgress != nil {
			s.options.OnProgress(Progress{
				Done:    params.Get("progress").Float(),
				Total:   params.Get("total").Float(),
				Message: params.Get("message").Str,
			})
		}
	case message.Method == "notifications/subscriptions/acknowledged":
		s.noteAcknowledgement(message.Method, params)
	default:
		switch message.Method {
		case "notifications/tools/list_changed":
			s.cachedTools.Store(nil)
		case "notifications/tasks/status":
			s.noteTaskNews(params)
		case "notifications/cancelled":
			s.noteCancellation(params)
		}
		if s.options.OnNotification != nil {
			s.options.OnNotification(message.Method, params)
		}
	}
}

// reportOnce passes on the first warning of each topic.
func (s *Session) reportOnce(warning transport.Warning) {
	s.mu.Lock()
	repeated := s.warned[warning.Topic]
	s.warned[warning.Topic] = true
	s.mu.Unlock()
	if !repeated && s.options.OnWarning != nil {
		s.options.OnWarning(warning)
	}
}

func (s *Session) warn(about topic.Topic, message string) {
	s.reportOnce(transport.Warning{Topic: string(about), Message: message})
}

// fault warns that the server broke the protocol.
func (s *Session) fault(about topic.Topic, message string) {
	s.reportOnce(transport.Warning{Topic: string(about), Message: message, Fault: true})
}
