//go:build interop && linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"golang.org/x/sys/unix"

	"mcpcall/cmd/internal/clients/agents"
)

// start serves both origins, and seats a user at the agent.
func (m loginMock) start(agent *exec.Cmd) error {
	keyboard, terminal, err := openTerminal()
	err = errors.Join(err, m.listen(m.Server), m.listen(m.Issuer))
	if err != nil {
		return err
	}
	if m.Before != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if err := exec.CommandContext(ctx, agent.Path, m.Before...).Run(); err != nil {
			return fmt.Errorf("running %q: %w", m.Before, err)
		}
	}
	agent.Stdin = terminal
	go m.actAsUser(keyboard)
	return nil
}

// actAsUser reads the agent's output, says yes to its question, and follows its authorization URL.
// It takes that URL from the output because not every agent starts a browser here.
func (m loginMock) actAsUser(keyboard *os.File) {
	authorizationURL := regexp.MustCompile(`(http://127\.0\.0\.1:\d+/authorize\?[!-~]+)[^!-~]`)
	hasAgreed := false
	hasFollowed := false
	// The loop outlasts the login, since a keyboard that is collected hangs up on the agent.
	for range time.Tick(20 * time.Millisecond) {
		output, err := os.ReadFile(filepath.Join(m.dir, "output"))
		if !hasAgreed && bytes.Contains(output, []byte("[Y/n]")) {
			hasAgreed = true
			_, err = keyboard.WriteString("y\n")
		}
		if match := authorizationURL.FindSubmatch(output); match != nil && !hasFollowed {
			hasFollowed = true
			m.follow(string(match[1]))
		}
		if err != nil {
			m.end(err)
		}
	}
}

func (m loginMock) follow(address string) {
	if m.Obstacle != agents.NeedsDPoP {
		m.goneOn()
		return
	}
	// An agent may end before it answers, so its token request tells whether this has worked.
	if response, err := http.Get(address); err == nil {
		_ = response.Body.Close()
	}
}

// openTerminal returns the two ends of a pseudo-terminal. A login command may want one as its stdin.
func openTerminal() (keyboard, terminal *os.File, err error) {
	keyboard, err = os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	err = errors.Join(err, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	if err != nil {
		return nil, nil, err
	}
	terminal, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	return keyboard, terminal, err
}
