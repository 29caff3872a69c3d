package oauth

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"mcpcall/session/transport"
)

// callback is where the browser returns to.
type callback struct {
	listeners  []net.Listener
	host, path string
	port       int
	state      string
	replies    chan url.Values // takes the first that has the right state
}

func listen(settings Settings, port int) (*callback, error) {
	host := strings.Trim(cmp.Or(settings.CallbackHost, "127.0.0.1"), "[]")
	if !transport.IsLoopback(host) {
		return nil, fmt.Errorf("%s is not this machine", host)
	}
	ip := net.ParseIP(host)
	isName := ip == nil
	if isName {
		ip = net.IPv4(127, 0, 0, 1)
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: ip, Port: port})
	if err != nil {
		return nil, err
	}
	c := &callback{
		listeners: []net.Listener{listener},
		host:      host,
		path:      cmp.Or(settings.CallbackPath, "/callback"),
		port:      listener.Addr().(*net.TCPAddr).Port,
		state:     rand.Text(),
		replies:   make(chan url.Values, 1),
	}
	if isName { // a browser may take localhost for ::1, where the machine has that
		if second, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv6loopback, Port: c.port}); err == nil {
			c.listeners = append(c.listeners, second)
		}
	}
	return c, nil
}

func (c *callback) close() {
	for _, listener := range c.listeners {
		_ = listener.Close() // nothing is lost if it fails
	}
}

func (c *callback) address() string {
	return "http://" + net.JoinHostPort(c.host, strconv.Itoa(c.port)) + c.path
}

// serve answers until the callback closes. One GET is all it has to understand,
// which is not worth http.Server's size in the binary.
func (c *callback) serve(warn func(string)) {
	for _, listener := range c.listeners {
		go func() {
			for {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				go c.handle(conn, warn)
			}
		}()
	}
}

func (c *callback) handle(conn net.Conn, warn func(string)) {
	defer conn.Close() //nolint:errcheck // the page is only a courtesy
	_ = conn.SetDeadline(time.Now().Add(requestWait))
	request, err := http.ReadRequest(bufio.NewReader(io.LimitReader(conn, maxDocument)))
	if err != nil {
		return
	}
	reply := request.URL.Query()
	switch {
	case request.URL.EscapedPath() != c.path:
		writePage(conn, http.StatusNotFound, "Not found.")
	case subtle.ConstantTimeCompare([]byte(reply.Get("state")), []byte(c.state)) != 1:
		// Any web page can send this, so it must not end the login.
		warn("ignored a login's return with the wrong state")
		writePage(conn, http.StatusBadRequest, "This is not the login that mcpcall is waiting for.")
	default:
		writePage(conn, http.StatusOK, "You can close this page. The terminal shows how the login went.")
		select {
		case c.replies <- reply:
		default:
		}
	}
}

func writePage(conn net.Conn, status int, text string) {
	const format = "HTTP/1.1 %d %s\r\n" +
		"Content-Type: text/plain; charset=utf-8\r\n" +
		"Content-Length: %d\r\n" +
		"Cache-Control: no-store\r\n" +
		"Connection: close\r\n" +
		"\r\n%s\n"
	fmt.Fprintf(conn, format, status, http.StatusText(status), len(text)+1, text)
}
