package connect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"mcpcall/cmd/internal/failure"
	"mcpcall/session"
)

// SettleFactor is for how many times its wait a server's lists may go on changing.
const SettleFactor = 10

// DeclaresListChanged reports whether the server says that its tools, prompts or
// resources may change.
func (c *Client) DeclaresListChanged() bool {
	for _, list := range []string{"tools", "prompts", "resources"} {
		if c.Server().Capabilities.Get(list + ".listChanged").Bool() {
			return true
		}
	}
	return false
}

// Settle returns once no list has been said to change for wait, and at once if
// that is 0. The caller lists afterwards, and so also sees a change that came
// before the subscription, or without a notification.
func (c *Client) Settle(ctx context.Context, wait time.Duration) error {
	if wait == 0 {
		return nil
	}
	if err := c.Subscribe(ctx); err != nil {
		return err
	}
	started := time.Now()
	for {
		select {
		case <-time.After(wait):
			return nil
		case <-ctx.Done():
			if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
				return &session.TimeoutError{Awaited: "the server's lists to settle"}
			}
			return context.Cause(ctx)
		case method := <-c.listChanged:
			// Dividing cannot overflow, however long the wait.
			if time.Since(started)/SettleFactor > wait {
				return unsettledError(method, wait)
			}
		}
	}
}

func unsettledError(method string, wait time.Duration) error {
	const format = "the server still sends %s after the limit of %s, which is %d times the wait of --settle"
	return &failure.Error{
		Exit:    failure.ExitTimeout,
		Kind:    failure.Timeout,
		Message: fmt.Sprintf(format, method, SettleFactor*wait, SettleFactor),
		Hints:   []string{"raise --settle if it is still starting, or take its lists as they are with --settle 0"},
	}
}
