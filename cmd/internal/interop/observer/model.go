//go:build interop && linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// plan is the file plan.json.
type plan struct {
	Address string
	// Until ends the run once a request's body matches it.
	Until string
	// Reply, an event stream, answers the first request that matches ReplyTo. All others get 400.
	ReplyTo, Reply string
	Seconds        int
	// Login, if set, adds a server that wants one, and a user who logs in.
	Login *loginPlan
}

// runModel saves each request as request-N.json, until the plan is met or the agent ends.
func runModel(dir string, command []string) error {
	var p plan
	text, err := os.ReadFile(filepath.Join(dir, "plan.json"))
	err = errors.Join(err, json.Unmarshal(text, &p), raiseLoopback())
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", p.Address)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	end := func(err error) {
		select {
		case ended <- err:
		default:
		}
	}
	go func() { end(http.Serve(listener, p.handler(dir, end))) }()

	agent := exec.Command(command[0], command[1:]...)
	agent.Stdout = os.Stdout
	agent.Stderr = os.Stderr
	agent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if p.Login != nil {
		mock := loginMock{loginPlan: *p.Login, dir: dir, end: end}
		if err := mock.start(agent); err != nil {
			return err
		}
	}
	if err := agent.Start(); err != nil {
		return err
	}
	defer syscall.Kill(-agent.Process.Pid, syscall.SIGKILL) //nolint:errcheck // it may have ended
	go func() {
		_ = agent.Wait() // it fails on the 400
		end(nil)
	}()
	select {
	case err := <-ended:
		return err
	case <-time.After(time.Duration(p.Seconds) * time.Second):
		return fmt.Errorf("the agent has not finished after %d s", p.Seconds)
	}
}

func (p plan) handler(dir string, end func(error)) http.HandlerFunc {
	until, replyTo := regexp.MustCompile(p.Until), regexp.MustCompile(p.ReplyTo)
	var mu sync.Mutex
	count := 0
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		count++
		err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("request-%03d.json", count)), body, 0o600)
		if err != nil || until.Match(body) {
			end(err)
		}
		if p.Reply != "" && replyTo.Match(body) {
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, p.Reply)
			p.Reply = ""
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"error":{"type":"invalid_request_error","code":400,"message":"observed"}}`)
	}
}

// raiseLoopback refuses a namespace that has any other way out.
func raiseLoopback() error {
	interfaces, err := net.Interfaces()
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 {
			return errors.New("not in a new network namespace: " + each.Name + " is up")
		}
	}
	socket, socketErr := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	request, nameErr := unix.NewIfreq("lo")
	err = errors.Join(err, socketErr, nameErr)
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), unix.Close(socket))
}
