package textfile

import "context"

// Interruptibly runs a read that may block for ever, as one from a terminal or a
// pipe does, and gives up on it when ctx ends.
func Interruptibly[T any](ctx context.Context, read func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := read()
		done <- outcome{value, err}
	}()
	select {
	case result := <-done:
		return result.value, result.err
	case <-ctx.Done():
		var zero T
		return zero, context.Cause(ctx)
	}
}
